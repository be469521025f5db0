//===- Target.cpp - What every cost model knows of a processor ------------===//

#include "machines/Target.h"

#include "llvm/Support/ErrorHandling.h"

using namespace dspc;

/// A call of the math library or of software floats, on a scalar core.
static constexpr double callCycles = 60;

Target Target::of(const Machine &machine) {
  const Machine::Pipeline &pipeline = machine.pipeline;
  auto [alu, load, mul, div, fp, fpDiv] = pipeline.latencies;
  unsigned floatBits = machine.has("d") ? 64 : machine.has("f") ? 32 : 0;
  // Where there is no cache, no order of accesses misses more than another.
  constexpr unsigned everything = 1U << 31;
  return {.vectorBits = 0,
          .registers = 32,
          .l1 = machine.dcache ? std::max(machine.dcache->size, 1024U)
                               : everything,
          .l2 = everything,
          .maskedBits = 0,
          .fma = false,
          .core = Core{machine.integerRegisters(), floatBits, alu, load, mul,
                       div, fp, fpDiv,
                       pipeline.takenBranchPenalty + pipeline.delaySlots}};
}

/// Typical of x86 and AArch64 cores since about 2017.
static WorkCost costOutOfOrder(Work work) {
  switch (work) {
  case Work::Free:
  case Work::Address:
    return {0, 0};
  case Work::Resize:
  case Work::Alu:
  case Work::Select:
    return {0.33, 1};
  case Work::Load:
  case Work::Store:
    return {0.5, 5, true};
  case Work::Mul:
    return {0.5, 3};
  case Work::DivByConstant:
    return {2, 6};
  case Work::Div:
    return {7, 20, true};
  case Work::Fp:
    return {0.5, 4};
  case Work::FpDiv:
    return {5, 14};
  case Work::Call:
    return {30, 50, true};
  }
  llvm_unreachable("all kinds have a cost");
}

WorkCost Target::costOf(Work work, unsigned floatBits) const {
  if (!core)
    return costOutOfOrder(work);
  auto cost = [](double instructions, double latency) {
    return WorkCost{instructions, latency};
  };
  bool isSoft =
      (work == Work::Fp || work == Work::FpDiv) && floatBits > core->floatBits;
  switch (isSoft ? Work::Call : work) {
  case Work::Free:
  case Work::Resize:
    return {0, 0};
  case Work::Address:
  case Work::Alu:
    return cost(1, core->alu);
  // It becomes a branch.
  case Work::Select:
    return cost(1 + core->branch, 1 + core->branch);
  case Work::Load:
    return cost(1, core->load);
  case Work::Store:
    return {1, 1};
  case Work::Mul:
    return cost(1, core->mul);
  // A product and two shifts.
  case Work::DivByConstant:
    return cost(3, core->mul + 2 * core->alu);
  // Other work fills about half of a division's time.
  case Work::Div:
    return cost(core->div / 2.0, core->div);
  case Work::FpDiv:
    return cost(core->fpDiv / 2.0, core->fpDiv);
  case Work::Fp:
    return cost(1, core->fp);
  case Work::Call:
    return {callCycles, callCycles};
  }
  llvm_unreachable("all kinds have a cost");
}
