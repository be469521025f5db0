//===- DelayScheduling.cpp - Order machine code for a machine's latencies -===//
//
// LLVM finds the dependences and moves the instructions; the order is ours.
// Nothing here is needed for safety, which the padding alone sees to.
//
//===----------------------------------------------------------------------===//

#include "passes/riscv/DelayScheduling.h"

#include "passes/riscv/Classes.h"
#include "passes/riscv/ListScheduler.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/InitializePasses.h"
#include "llvm/Support/Format.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

/// Registers that no value gets: zero, sp, gp, tp, and one to spare.
static constexpr int reservedIntegers = 5, reservedFloats = 1;
/// A result that nothing here reads is seldom read at once behind the region.
static constexpr unsigned graceCycles = 2;
/// A block of more instructions can fill the registers with its own values.
static constexpr unsigned longBlock = 32;
static constexpr unsigned unsorted = ~0U;

namespace {
class Strategy : public MachineSchedStrategy {
public:
  Strategy(const ScheduleOptions &options, const MachineSchedContext &context)
      : pipeline(options.pipeline), context(context),
        verbosity(context.LIS && options.verbosity < 4 ? 0
                                                       : options.verbosity) {}

  bool shouldTrackPressure() const override { return false; }

  void enterMBB(MachineBasicBlock *block) override {
    MachineBasicBlock *before = block->getPrevNode();
    if (!before || !before->isSuccessor(block) ||
        context.MLI->isLoopHeader(block) || before != lastBlock)
      inFlight.clear();
    lastBlock = block;
  }

  void initialize(ScheduleDAGMI *graph) override {
    dag = graph;
    sortUnits();
    Region region;
    for (const SUnit &unit : make_pointee_range(units))
      region.tasks.push_back(describe(unit));
    if (context.LIS)
      describeValues(region);
    slots = listSchedule(region, pipeline, verbosity >= 3);
    issued = 0;
    if (verbosity >= 2)
      print();
    noteResultsInFlight();
  }

  SUnit *pickNode(bool &isTop) override {
    isTop = true;
    return issued == slots.size() ? nullptr : units[slots[issued++].task];
  }

  void schedNode(SUnit *, bool) override {}
  void releaseTopNode(SUnit *) override {}
  void releaseBottomNode(SUnit *) override {}

private:
  /// Keeps the order, but for the edges that let a copy vanish, which may point
  /// backwards.
  void sortUnits() {
    units.clear();
    positions.assign(dag->SUnits.size(), unsorted);
    auto isOpen = [&](const SDep &edge) {
      return !edge.getSUnit()->isBoundaryNode() &&
             positions[edge.getSUnit()->NodeNum] == unsorted;
    };
    for (SUnit &unit : dag->SUnits)
      for (SmallVector<SUnit *> path = {&unit};
           positions[unit.NodeNum] == unsorted;) {
        if (const SDep *edge = find_if(path.back()->Preds, isOpen);
            edge != path.back()->Preds.end()) {
          path.push_back(edge->getSUnit());
          continue;
        }
        positions[path.back()->NodeNum] = units.size();
        units.push_back(path.pop_back_val());
      }
  }

  LatencyClass kindOf(const MachineInstr &instruction) const {
    return instruction.isPseudo() && !instruction.mayLoad()
               ? LatencyClass::Alu
               : classOf(dag->TII->getName(instruction.getOpcode()),
                         instruction.getDesc());
  }

  unsigned latencyOf(const MachineInstr &instruction) const {
    return pipeline.latency(kindOf(instruction));
  }

  /// The instruction behind the region, if there is one.
  const MachineInstr *boundary() const {
    auto end = dag->end();
    return end == dag->begin()->getParent()->end() ? nullptr : &*end;
  }

  Region::Task describe(const SUnit &unit) const {
    const MachineInstr &instruction = *unit.getInstr();
    Region::Task task;
    task.kind = kindOf(instruction);
    unsigned latency = latencyOf(instruction);
    for (const SDep &edge : unit.Succs) {
      if (edge.getSUnit()->isBoundaryNode())
        continue;
      unsigned other = latencyOf(*edge.getSUnit()->getInstr()), cycles = 1;
      if (edge.getKind() == SDep::Data)
        cycles = latency;
      else if (edge.getKind() == SDep::Output && latency > other)
        cycles = latency - other + 1;
      task.successors.emplace_back(positions[edge.getSUnit()->NodeNum], cycles);
    }
    const MachineInstr *last = boundary();
    for (const MachineOperand &result : instruction.all_defs()) {
      task.tail = std::max(task.tail, latency - std::min(latency, graceCycles));
      if (last && last->isBranch() &&
          last->readsRegister(result.getReg(), dag->TRI))
        task.tail = latency + pipeline.branchOperandDelay;
    }
    for (const MachineOperand &operand : instruction.all_uses())
      task.earliest =
          std::max(task.earliest, inFlight.lookup(operand.getReg()));
    return task;
  }

  void describeValues(Region &region) const {
    const MachineBasicBlock &block = *dag->begin()->getParent();
    DenseMap<Register, unsigned> current;
    auto add = [&](Register reg, bool isLiveIn) {
      StringRef file = dag->TRI->getRegClassName(dag->MRI.getRegClass(reg));
      region.values.push_back({file.starts_with("FPR"), isLiveIn, false});
      return current[reg] = region.values.size() - 1;
    };
    for (auto [unit, task] : zip(make_pointee_range(units), region.tasks)) {
      for (const MachineOperand &operand : unit.getInstr()->all_uses()) {
        Register reg = operand.getReg();
        if (!reg.isVirtual() || operand.isUndef())
          continue;
        unsigned value = current.contains(reg) ? current[reg] : add(reg, true);
        if (!is_contained(task.uses, value))
          task.uses.push_back(value);
      }
      for (const MachineOperand &result : unit.getInstr()->all_defs())
        if (result.getReg().isVirtual())
          task.results.push_back(add(result.getReg(), false));
    }
    SlotIndex end =
        context.LIS->getInstructionIndex(*dag->SUnits.back().getInstr())
            .getDeadSlot();
    for (auto [reg, value] : current)
      region.values[value].isLiveOut =
          context.LIS->getInterval(reg).liveAt(end);

    // What only passes through is spilled around a loop for little. Elsewhere
    // it is not counted, but room is left for it.
    int integers = dag->MF.getSubtarget().checkFeatures("+e") ? 16 : 32;
    region.registers = {integers - reservedIntegers, 32 - reservedFloats};
    if (!block.isSuccessor(&block))
      for (int &count : region.registers)
        count -= count / 4;
  }

  void noteResultsInFlight() {
    inFlight.clear();
    const MachineInstr *last = boundary();
    if (last && last->isCall())
      return;
    unsigned end = slots.back().cycle + 1 +
                   (last && last->isBranch() ? 1 + pipeline.delaySlots : 0);
    for (const Slot &slot : slots) {
      const MachineInstr &instruction = *units[slot.task]->getInstr();
      for (const MachineOperand &result : instruction.all_defs())
        inFlight[result.getReg()] =
            std::max(slot.cycle + latencyOf(instruction), end) - end;
    }
  }

  void print() const {
    raw_ostream &os = errs();
    os << dag->MF.getName() << ", "
       << printMBBReference(*dag->begin()->getParent())
       << (context.LIS ? ", before" : ", after") << " register allocation:\n";
    unsigned cycle = 0;
    for (const Slot &slot : slots) {
      for (; cycle < slot.cycle; ++cycle)
        os << format("  slot %3u: stall\n", cycle);
      if (verbosity >= 3) {
        os << "     ready:";
        for (unsigned task : slot.ready)
          os << " #" << task;
        os << '\n';
      }
      os << format("  slot %3u: #%u ", cycle++, slot.task);
      units[slot.task]->getInstr()->print(os, /*IsStandalone=*/false,
                                          /*SkipOpers=*/false,
                                          /*SkipDebugLoc=*/true,
                                          /*AddNewLine=*/false);
      os << '\n';
    }
  }

  const Machine::Pipeline &pipeline;
  const MachineSchedContext &context;
  unsigned verbosity;
  ScheduleDAGMI *dag = nullptr;
  /// The tasks, and each one's place among them by its number in `dag`.
  std::vector<SUnit *> units;
  std::vector<unsigned> positions;
  std::vector<Slot> slots;
  size_t issued = 0;
  /// The cycle of this region in which each earlier result is ready.
  DenseMap<Register, unsigned> inFlight;
  const MachineBasicBlock *lastBlock = nullptr;
};

template <bool IsEarly> class SchedulerPass : public MachineFunctionPass {
public:
  static inline char ID = 0;

  explicit SchedulerPass(const ScheduleOptions &options)
      : MachineFunctionPass(ID), options(options) {}

  StringRef getPassName() const override { return "dspc delay scheduling"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
    usage.addRequired<MachineLoopInfoWrapperPass>();
    usage.addRequired<AAResultsWrapperPass>();
    if (IsEarly) {
      usage.addRequired<SlotIndexesWrapperPass>();
      usage.addPreserved<SlotIndexesWrapperPass>();
      usage.addRequired<LiveIntervalsWrapperPass>();
      usage.addPreserved<LiveIntervalsWrapperPass>();
    }
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    MachineSchedContext context;
    context.MF = &function;
    context.TM = &function.getTarget();
    context.MLI = &getAnalysis<MachineLoopInfoWrapperPass>().getLI();
    context.AA = &getAnalysis<AAResultsWrapperPass>().getAAResults();
    auto strategy = [&] {
      return std::make_unique<Strategy>(options, context);
    };
    std::unique_ptr<ScheduleDAGMI> dag;
    if (IsEarly) {
      context.LIS = &getAnalysis<LiveIntervalsWrapperPass>().getLIS();
      context.RegClassInfo->runOnMachineFunction(function);
      dag = std::make_unique<ScheduleDAGMILive>(&context, strategy());
      dag->addMutation(createCopyConstrainDAGMutation(dag->TII, dag->TRI));
      startFromLlvmsOrder(function, context);
    } else {
      dag = std::make_unique<ScheduleDAGMI>(&context, strategy(),
                                            /*RemoveKillFlags=*/true);
    }
    // The late run is enough to swap two instructions, and sees to what even
    // one leaves in flight.
    for (MachineBasicBlock &block : function)
      scheduleBlock(block, *dag, /*minCount=*/IsEarly ? 3 : 1);
    return true;
  }

private:
  /// LLVM counts the values that only pass through a block, so among branches
  /// its order is the one to beat. In a long block or a loop of one it would
  /// bunch the loads, and leave no registers to hide a latency with.
  static void startFromLlvmsOrder(MachineFunction &function,
                                  MachineSchedContext &context) {
    std::unique_ptr<ScheduleDAGInstrs> dag(
        context.TM->createMachineScheduler(&context));
    for (MachineBasicBlock &block : function)
      if (!block.isSuccessor(&block) &&
          !block.sizeWithoutDebugLargerThan(longBlock))
        scheduleBlock(block, *dag, /*minCount=*/2);
  }

  static void scheduleBlock(MachineBasicBlock &block, ScheduleDAGInstrs &dag,
                            unsigned minCount) {
    dag.startBlock(&block);
    for (auto begin = block.begin(); begin != block.end();) {
      auto end = std::find_if(begin, block.end(), [&](MachineInstr &at) {
        return at.isCall() || at.isFakeUse() ||
               dag.TII->isSchedulingBoundary(at, &block, dag.MF);
      });
      unsigned count = std::count_if(begin, end, [](MachineInstr &at) {
        return !at.isDebugOrPseudoInstr();
      });
      if (count >= minCount) {
        dag.enterRegion(&block, begin, end, count);
        dag.schedule();
        dag.exitRegion();
      }
      begin = end == block.end() ? end : std::next(end);
    }
    dag.finishBlock();
    if (!IsEarly)
      dag.fixupKills(block);
  }

  ScheduleOptions options;
};
} // namespace

Pass *riscv::createLateScheduler(const ScheduleOptions &options) {
  return new SchedulerPass<false>(options);
}

void riscv::useDelayScheduling(TargetPassConfig &config,
                               const ScheduleOptions &options) {
  config.disablePass(&PostMachineSchedulerID);
  // Without optimization, LLVM's pipeline has no place for the early one.
  if (config.getOptLevel() != CodeGenOptLevel::None)
    config.substitutePass(&MachineSchedulerID,
                          new SchedulerPass<true>(options));
  // By then the blocks are in their final order.
  config.insertPass(&FuncletLayoutID, createLateScheduler(options));
}
