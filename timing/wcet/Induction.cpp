//===- Induction.cpp - One state for all iterations of a loop -------------===//

#include "timing/wcet/Induction.h"

using namespace llvm;

namespace dspc::wcet {

/// A step that varies more than this says nothing.
static constexpr uint64_t maxDrift = 1 << 20;
/// After so many passes it gives up on ranges, and on memory.
static constexpr unsigned patientRounds = 10, lastRound = 16;

Induction::Induction(const State &entry, uint32_t live, Shape shape)
    : shape(std::move(shape)), entry(std::make_unique<State>(entry)),
      live(live) {}

/// The stack pointer that it is computed from, or 0.
static Value anchorOf(const Value &value) {
  return value.split(lastStackSymbol + 1).first;
}

Value Induction::generalize(const Value &start, Shape::Variable &variable,
                            const Value &counter) const {
  unsigned bits = start.bits();
  if (variable.kind == Shape::Variable::Unknown)
    return Value::unknown(bits);
  if (variable.kind == Shape::Variable::Stays) {
    Value anchor = anchorOf(start);
    variable.range = variable.range.join((start - anchor).range);
    return anchor + Value::within(variable.range);
  }
  const Range &step = variable.range;
  Value drift = Value::within(Range::between(
      bits, 0, Wide(step.span) * counter.range.span, step.stride));
  variable.drift = drift.terms().empty() ? 0 : drift.terms()[0].symbol;
  return start + counter.times(step.signedFirst()) + drift;
}

const State &Induction::guess() {
  unsigned bits = entry->registers[0].bits();
  header = std::make_unique<State>(*entry);
  Range range = shape.trips == endless ? Range::all(bits)
                                       : Range::between(bits, 0, shape.trips);
  Value counter = Value::ofSymbol(newSymbol(), range);
  header->counters.push_back({counter.terms()[0].symbol, range});
  for (unsigned reg = 1; reg < header->registers.size(); ++reg)
    if (!(live >> reg & 1))
      header->registers[reg] = Value::unknown(bits);
  for (auto &[location, variable] : shape.variables) {
    auto [space, address] = location;
    Cells &cells = space == Shape::Stack ? header->stack : header->globals;
    if (space == Shape::Register)
      header->registers[address] =
          generalize(entry->registers[address], variable, counter);
    else if (const Cell *cell = cells.find(address))
      cells.insert(
          {address, cell->size, generalize(cell->value, variable, counter)});
  }
  return *header;
}

void Induction::setTrips(Count trips) {
  if (trips > shape.trips)
    for (Shape::Variable &variable : make_second_range(shape.variables))
      variable.failures = std::min(variable.failures, 1U);
  shape.trips = trips;
}

void Induction::absorb(Shape::Location location, const Value &start,
                       const Value &before, const Value &after) {
  using Variable = Shape::Variable;
  auto found = shape.variables.find(location);
  bool isNew = found == shape.variables.end();
  if (isNew && (after.hasSameForm(before) ||
                (after.isConstant() && after.range == before.range)))
    return;
  Value step = after - before;
  Variable &variable = shape.variables[location];
  if (isNew)
    variable.range = shape.trips
                         ? step.range.join(Range::constant(step.bits(), 0))
                         : step.range;
  Range reached = (after - anchorOf(start)).range;
  if (!isNew && (variable.kind == Variable::Unknown ||
                 variable.range.contains(
                     variable.kind == Variable::Steps ? step.range : reached)))
    return;

  hasReshaped = true;
  ++variable.failures;
  if (variable.kind == Variable::Stays) {
    variable.range = variable.failures > 2 ? variable.range.widen(reached)
                                           : variable.range.join(reached);
  } else {
    // One that is set anew, and not added to, has its own terms in its step.
    int64_t least = variable.range.signedFirst();
    bool isSet = step.factorOf(variable.drift) ||
                 (!isNew && least &&
                  step.factorOf(header->counters.back().symbol) == -least);
    variable.range = variable.range.join(step.range);
    if (isSet || variable.failures > 3 || variable.range.span > maxDrift)
      variable = {Variable::Stays,
                  reached.join((start - anchorOf(start)).range)};
  }
  if (rounds > patientRounds)
    variable.kind = Variable::Unknown;
}

bool Induction::absorb(Shape::Space space, Cells &cells, const Cells &before,
                       const Cells &after) {
  SmallVector<const Cell *> lost;
  before.compare(after, [&](const Cell &old, const Cell *now) {
    if (now)
      absorb({space, old.address}, cells.find(old.address)->value, old.value,
             now->value);
    else
      lost.push_back(&old);
  });
  for (const Cell *cell : lost)
    cells.erase(cell->address, cell->address);
  return lost.empty();
}

bool Induction::absorb(const State &back) {
  hasReshaped = false;
  ++rounds;
  for (unsigned reg = 1; reg < back.registers.size(); ++reg)
    if (live >> reg & 1)
      absorb({Shape::Register, reg}, entry->registers[reg],
             header->registers[reg], back.registers[reg]);
  bool keepsGlobals =
           absorb(Shape::Global, entry->globals, header->globals, back.globals),
       keepsStack =
           absorb(Shape::Stack, entry->stack, header->stack, back.stack),
       keepsPhase = entry->isPastBarrier || !back.isPastBarrier;
  entry->isPastBarrier |= back.isPastBarrier;
  bool holds = !hasReshaped && keepsGlobals && keepsStack && keepsPhase;
  // A value that moves along an array would take a pass for each element.
  if (!holds && rounds > patientRounds)
    entry->globals.clear();
  if (!holds && rounds > lastRound)
    entry->stack.clear();
  return holds;
}

} // namespace dspc::wcet
