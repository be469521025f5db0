//===- Explorer.cpp - Finds instructions by following control -------------===//

#include "timing/isa/Explorer.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace dspc::isa {

const Step *Explorer::stepAt(uint64_t address) const {
  auto step = found.find(address);
  return step == found.end() ? nullptr : &step->second;
}

void Explorer::addRoot(uint64_t address, RegisterSet links) {
  flow(address, Values(links));
}

bool Explorer::addTarget(uint64_t jump, uint64_t target) {
  if (!addedTargets[jump].insert(target).second)
    return false;
  queue.insert(jump);
  return true;
}

void Explorer::run() {
  // Lowest address first sees most joins after all that leads to them.
  while (!queue.empty())
    visit(found.at(queue.extract(queue.begin()).value()));
}

void Explorer::flow(uint64_t address, const Values &values) {
  if (!canHoldCode(address))
    return;
  auto [entry, isNew] = found.try_emplace(address);
  Step &step = entry->second;
  if (isNew) {
    step.inst = decodeAt(address);
    step.before = values;
  }
  if (isNew || step.before.meet(values))
    queue.insert(address);
}

void Explorer::visit(Step &step) {
  const Instruction &inst = step.inst;
  findExit(step);
  Values after = step.before;
  after.execute(inst, program);
  if (step.exit == Exit::Call) {
    for (uint64_t callee : step.targets) {
      callees.insert(callee);
      addRoot(callee, inst.writes);
    }
    after.returnFrom(inst);
  } else {
    for (uint64_t target : step.targets) {
      Values taken = after;
      taken.assume(inst, /*taken=*/true);
      flow(target, taken);
    }
    after.assume(inst, /*taken=*/false);
  }
  if (step.fallsThrough)
    flow(inst.next(), after);
}

void Explorer::findExit(Step &step) const {
  const Instruction &inst = step.inst;
  if (inst.isBranch() || inst.op == Op::Jal)
    step.targets = {program.wrap(inst.address + inst.imm)};
  if (inst.isBranch())
    step.exit = Exit::Branch;
  else if (inst.isJump())
    step.exit = inst.rd ? Exit::Call : Exit::Jump;
  else if (inst.op == Op::Mret)
    step.exit = Exit::TrapReturn;
  else if (inst.op == Op::Illegal)
    step.exit = Exit::Stop;
  if (inst.op == Op::Jalr)
    resolveJalr(step);

  // Other instructions run on even into data, which is what an instruction
  // written as `.word` looks like.
  if (step.exit == Exit::Call || inst.op == Op::Ebreak || inst.op == Op::Ecall)
    step.fallsThrough = !endsFunction(inst);
  else
    step.fallsThrough =
        step.exit == Exit::FallThrough || step.exit == Exit::Branch;
  step.fallsThrough &= canHoldCode(inst.next());
}

void Explorer::resolveJalr(Step &step) const {
  const Instruction &inst = step.inst;
  step.targets.clear();
  step.unresolved = false;
  if (std::optional<Value> value = step.before[inst.rs1]) {
    if (auto bases = value->enumerate(program)) {
      for (uint64_t base : *bases)
        step.targets.push_back(program.wrap(base + inst.imm) & ~1ULL);
      sort(step.targets);
      step.targets.erase(llvm::unique(step.targets), step.targets.end());
      // A mask may allow for more entries than the table has.
      if (value->count > 1)
        erase_if(step.targets,
                 [&](uint64_t target) { return !looksLikeCode(target); });
      if (!step.targets.empty())
        return;
    }
  }
  if (!inst.rd && !inst.imm) {
    if (step.before.holdsReturnAddress(inst.rs1)) {
      step.exit = Exit::Return;
      return;
    }
    if (inst.rs1 == returnAddress)
      step.exit = Exit::ForeignReturn;
  }
  step.unresolved = true;
  if (auto added = addedTargets.find(inst.address); added != addedTargets.end())
    append_range(step.targets, added->second);
}

/// Whether only NOPs stand between `inst` and the end of its function's symbol.
bool Explorer::endsFunction(const Instruction &inst) const {
  const Symbol *function = program.functionAt(inst.address);
  if (!function || !function->size)
    return false;
  uint64_t end = function->address + function->size, address = inst.next();
  while (address < end) {
    Instruction following = decodeAt(address);
    if (!following.isNop())
      return false;
    address = following.next();
  }
  return true;
}

Extent Explorer::functionAround(uint64_t address) const {
  const Symbol *function = program.functionAt(address);
  const Section *section = program.sectionAt(address);
  Extent extent{section->address, section->end()};
  if (function && function->size)
    return {function->address,
            std::min(extent.end, function->address + function->size)};
  auto after = callees.upper_bound(address);
  if (after != callees.end())
    extent.end = std::min(extent.end, *after);
  if (after != callees.begin())
    extent.begin = std::max(extent.begin, *std::prev(after));
  return extent;
}

bool Explorer::splitsInstruction(uint64_t address) const {
  const Step *before = stepAt(address - 2);
  return before && before->inst.size > 2;
}

bool Explorer::looksLikeCode(uint64_t address) const {
  if (!canHoldCode(address) || program.isMarkedAsData(address))
    return false;
  if (stepAt(address))
    return true;
  if (splitsInstruction(address))
    return false;
  const Symbol *function = program.functionAt(address);
  if (function && function->kind == Symbol::Function && function->size)
    return program.mayBeCompressed() || address % 4 == 0;
  return decodesSensibly(address);
}

/// Some linker scripts put constants into `.text` with nothing to mark them.
/// Read as code, they soon turn out illegal, or never transfer control.
bool Explorer::decodesSensibly(uint64_t start) const {
  constexpr unsigned enough = 256;
  SmallVector<uint64_t> work = {start};
  DenseSet<uint64_t> seen;
  bool transfers = false;
  while (!work.empty() && seen.size() < enough) {
    uint64_t address = work.pop_back_val();
    if (!canHoldCode(address))
      return false;
    if (stepAt(address)) {
      transfers = true;
      continue;
    }
    if (splitsInstruction(address))
      return false;
    if (!seen.insert(address).second)
      continue;
    Instruction inst = decodeAt(address);
    if (inst.size == 2 && !program.mayBeCompressed())
      return false;
    if (inst.isUnimp())
      continue;
    // Almost any bits mean something in one extension or another.
    if (inst.op == Op::Illegal ||
        (inst.op == Op::Other && !inst.extension.empty()))
      return false;
    if (inst.isJump() && inst.rd && inst.rd != returnAddress &&
        inst.rd != alternateLink)
      return false;
    if (inst.isBranch() || inst.op == Op::Jal)
      work.push_back(program.wrap(address + inst.imm));
    transfers |= inst.isJump() ||
                 is_contained({Op::Mret, Op::Ebreak, Op::Ecall}, inst.op);
    bool ends = inst.op == Op::Mret || (inst.isJump() && !inst.rd);
    if (!ends && canHoldCode(inst.next()) &&
        !program.isMarkedAsData(inst.next()))
      work.push_back(inst.next());
  }
  return transfers || !work.empty();
}

} // namespace dspc::isa
