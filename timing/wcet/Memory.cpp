//===- Memory.cpp - What loads and stores do to a state -------------------===//

#include "timing/wcet/Memory.h"

using namespace llvm;

namespace dspc::wcet {

/// Each core's stack has this many keys, with its initial pointer in the
/// middle.
static constexpr uint64_t zone = 1ULL << 40;
static constexpr uint64_t maxTableEntries = 1024, maxJoinedCells = 16;

std::optional<std::pair<uint64_t, uint64_t>>
Memory::stackKeys(const Value &address) const {
  auto stack = map.inStack(address);
  if (!stack)
    return std::nullopt;
  auto [min, max] = stack->second.bounds(true);
  auto keyOf = [&](Wide offset) -> uint64_t {
    return stack->first * zone + zone / 2 +
           std::clamp<Wide>(offset, -Wide(zone / 4), zone / 4);
  };
  return std::pair(keyOf(min), keyOf(max));
}

void Memory::enterFrame(const Value &stackPointer, uint64_t exposedBytes) {
  auto keys = stackKeys(stackPointer);
  if (keys && keys->first == keys->second)
    frames.push_back({keys->first, exposedBytes});
  else
    frames.push_back({frames.back().top, zone, true});
}

void Memory::noteAddress(const Value &address) {
  auto keys = stackKeys(address);
  if (keys && keys->first >= frames.back().top)
    frames.back().exposesCaller = true;
}

void Memory::forgetBelow(State &state, const Value &stackPointer) const {
  if (auto keys = stackKeys(stackPointer))
    state.stack.erase(alignDown(keys->first, zone), keys->first - 1);
}

void Memory::forgetInFrames(State &state, uint64_t first, uint64_t last) const {
  auto forgetBetween = [&](uint64_t low, uint64_t top) {
    if (low < top && std::max(first, low) <= std::min(last, top - 1))
      state.stack.erase(std::max(first, low), std::min(last, top - 1));
  };
  for (size_t depth = 0; depth < frames.size(); ++depth) {
    const Frame &frame = frames[depth];
    uint64_t bottom = alignDown(frame.top, zone);
    auto sameStack = [&](size_t other) {
      return other < frames.size() && frames[other].top - bottom < zone;
    };
    if (!sameStack(depth - 1))
      forgetBetween(frame.top, bottom + zone);
    // A tail call's frame starts where that of its caller did.
    size_t callee = depth + 1;
    uint64_t exposed = frame.exposedBytes;
    for (; sameStack(callee) && frames[callee].top == frames[depth + 1].top;
         ++callee)
      exposed = frames[callee].exposesCaller ? zone : exposed;
    forgetBetween(
        std::max(sameStack(depth + 1) ? frames[depth + 1].top : bottom,
                 frame.top - std::min(exposed, frame.top)),
        frame.top);
  }
}

void Memory::forgetAll(State &state) const {
  state.globals.clear();
  forgetFrames(state);
}

void Memory::forget(State &state, const Value &address, unsigned size) const {
  if (auto keys = stackKeys(address)) {
    if (keys->first == keys->second)
      state.stack.erase(keys->first, keys->first + size - 1);
    else
      forgetInFrames(state, keys->first, keys->second + size - 1);
    return;
  }
  auto [min, max] = address.range.bounds(false);
  state.globals.erase(min, std::min<Wide>(max + size - 1, UINT64_MAX));
  if (map.mayBeInStack(address.range))
    forgetFrames(state);
}

void Memory::store(State &state, const Value &address, unsigned size,
                   const Value &value) const {
  auto keys = stackKeys(address);
  if (keys && keys->first == keys->second && keys->first % size == 0)
    state.stack.insert({keys->first, size, value});
  else if (!keys && address.isConstant() && address.range.first % size == 0 &&
           (map.isPlainMemory(address.range.first) ||
            map.reach(address, 0).isDevice))
    state.globals.insert({address.range.first, size, value});
  else
    forget(state, address, size);
}

std::optional<uint64_t> Memory::readConstant(uint64_t address, unsigned size,
                                             bool isSigned) const {
  const isa::Section *section = program.sectionAt(address);
  std::optional<uint64_t> number = section && !section->writable
                                       ? program.read(address, size)
                                       : std::nullopt;
  return number && isSigned ? program.wrap(SignExtend64(*number, 8 * size))
                            : number;
}

std::optional<Range> Memory::readConstants(const Range &addresses,
                                           unsigned size, bool isSigned) {
  if (addresses.steps() >= maxTableEntries)
    return std::nullopt;
  std::optional<uint64_t> last =
      readConstant(addresses.at(addresses.steps()), size, isSigned);
  if (!last)
    return std::nullopt;
  std::optional<Range> all = Range::constant(addresses.bits, *last);
  if (addresses.isConstant())
    return all;
  auto [known, isNew] = contents.try_emplace(
      {addresses.first, addresses.span, addresses.stride, 2 * size + isSigned});
  for (uint64_t step = 0; isNew && all && step < addresses.steps(); ++step) {
    std::optional<uint64_t> number =
        readConstant(addresses.at(step), size, isSigned);
    known->second = all =
        number
            ? std::optional(all->join(Range::constant(addresses.bits, *number)))
            : std::nullopt;
  }
  return known->second;
}

std::optional<Value> Memory::loadFromTable(const Value &address, unsigned size,
                                           bool isSigned) {
  const Range &addresses = address.range;
  std::optional<Range> all = readConstants(addresses, size, isSigned);
  bool isWhole = all.has_value();
  if (isWhole && (all->isConstant() || size < 4))
    return Value::within(*all);
  if (!isWhole && (size < 4 || addresses.isConstant() ||
                   !readConstant(address.offset, size, isSigned)))
    return std::nullopt;
  Symbol symbol = newSymbol();
  tables[symbol % tables.size()] = {
      symbol, isWhole ? addresses : Range::all(addresses.bits), address.offset,
      size, isSigned};
  return Value::ofSymbol(
      symbol, isWhole ? *all : Range::ofSize(addresses.bits, size, isSigned));
}

const Memory::Table *Memory::tableOf(const Value &loaded) const {
  if (loaded.terms().size() != 1 || loaded.terms()[0].factor != 1)
    return nullptr;
  const Table &table = tables[loaded.terms()[0].symbol % tables.size()];
  return table.symbol == loaded.terms()[0].symbol ? &table : nullptr;
}

std::optional<std::vector<uint64_t>>
Memory::choices(const Value &loaded) const {
  const Table *table = tableOf(loaded);
  if (!table || table->addresses.isUnbounded())
    return std::nullopt;
  std::vector<uint64_t> values;
  for (uint64_t step = 0; step <= table->addresses.steps(); ++step)
    values.push_back(program.wrap(
        *readConstant(table->addresses.at(step), table->size, table->isSigned) +
        loaded.offset));
  return values;
}

std::optional<uint64_t> Memory::firstChoice(const Value &loaded) const {
  const Table *table = tableOf(loaded);
  std::optional<uint64_t> first =
      table ? readConstant(table->start, table->size, table->isSigned)
            : std::nullopt;
  return first ? program.wrap(*first + loaded.offset) : first;
}

/// From one cell, or from the constant ones that hold its bytes.
static std::optional<Value> readCells(const Cells &cells, uint64_t key,
                                      unsigned size, bool isSigned,
                                      unsigned bits) {
  if (const Cell *cell = cells.find(key); cell && cell->size >= size)
    return cell->value.wrap(8 * size, isSigned);
  uint64_t number = 0;
  for (unsigned byte = 0; byte < size; ++byte) {
    const Cell *cell = cells.findAround(key + byte, 1);
    if (!cell || !cell->value.isConstant())
      return std::nullopt;
    number |=
        (cell->value.range.first >> 8 * (key + byte - cell->address) & 0xff)
        << 8 * byte;
  }
  return Value::constant(bits, number).wrap(8 * size, isSigned);
}

Value Memory::load(State &state, const Value &address, unsigned size,
                   bool isSigned) {
  auto keys = stackKeys(address);
  unsigned bits = address.bits();
  if (!keys)
    if (std::optional<Value> constant = loadFromTable(address, size, isSigned))
      return *constant;
  Cells &cells = keys ? state.stack : state.globals;
  uint64_t first = keys ? keys->first : address.range.first;
  Range spread = keys ? map.inStack(address)->second : address.range;

  std::optional<Value> known;
  for (uint64_t step = 0;
       spread.steps() < maxJoinedCells && step <= spread.steps(); ++step) {
    std::optional<Value> one =
        readCells(cells, first + step * spread.stride, size, isSigned, bits);
    known = one && known ? known->join(*one) : one;
    if (!known)
      break;
  }
  if (known) {
    state.refresh(*known);
    return *known;
  }
  Value value = Value::within(Range::ofSize(bits, size, isSigned));
  // A second load then gives the same symbol.
  if (spread.isConstant() && first % size == 0 && !cells.findAround(first, 1) &&
      (keys || map.isPlainMemory(first)))
    cells.insert({first, size, value});
  return value;
}

} // namespace dspc::wcet
