//===- Probe.cpp - Find what an iteration touches by running it -----------===//

#include "passes/map/find/Probe.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace dspc::map;
using std::nullopt;
using std::optional;

static constexpr unsigned maxSteps = 1 << 20, maxNesting = 16;

namespace {
/// `base + start + slope * i`, modulo the width of its type.
struct Known {
  Value *base = nullptr;
  int64_t start = 0, slope = 0;

  bool isNumber() const { return !base && slope == 0; }
  bool operator==(const Known &) const = default;
};
using Maybe = optional<Known>;

class Prober {
public:
  Prober(Spans &spans, const LoopInfo &loops)
      : spans(spans), loop(spans.loop), loops(loops),
        layout(spans.evolution.getDataLayout()),
        after(*loop.getHeader()->getParent()) {}

  optional<Probe> run() {
    for (PHINode &phi : loop.getHeader()->phis())
      values[&phi] = fromFormula(&phi);
    if (!walk(loop.getHeader(), loop.getLoopLatch(), 0) ||
        !runBlock(loop.getLoopLatch(), 0))
      return nullopt;
    if (!constantOf(spans.trips) &&
        !spans.require(spans.multiply(spans.trips, spans.number(largest)),
                       spans.number(1 << 30)))
      return nullopt;
    for (const Instruction *access : unknown)
      result.reaches.erase(access);
    return std::move(result);
  }

private:
  /// For what the loop does not change, and for its own counters.
  Maybe fromFormula(Value *value) const {
    ScalarEvolution &evolution = spans.evolution;
    if (!evolution.isSCEVable(value->getType()))
      return nullopt;
    Formula formula = evolution.getSCEV(value);
    optional<int64_t> slope = 0;
    if (const auto *walk = dyn_cast<SCEVAddRecExpr>(formula);
        walk && walk->getLoop() == &loop) {
      slope = constantOf(walk->getStepRecurrence(evolution));
      formula = walk->getStart();
    }
    const auto *base =
        value->getType()->isPointerTy()
            ? dyn_cast<SCEVUnknown>(evolution.getPointerBase(formula))
            : nullptr;
    optional<int64_t> start =
        constantOf(base ? evolution.removePointerBase(formula) : formula);
    if (!start || !slope || (base && !evolution.isLoopInvariant(base, &loop)))
      return nullopt;
    return Known{base ? base->getValue() : nullptr, *start, *slope};
  }

  Maybe get(Value *value) {
    if (auto found = values.find(value); found != values.end())
      return found->second;
    return values[value] =
               loop.isLoopInvariant(value) ? fromFormula(value) : nullopt;
  }

  /// Small numbers cannot wrap in any type that subscripts have, so their
  /// formulas are their values.
  Maybe checked(Known known, Type *type) {
    unsigned bits =
        type->isPointerTy() ? 32 : std::min(type->getIntegerBitWidth(), 32U);
    if (!isIntN(bits, known.start) || !isInt<32>(known.slope))
      return nullopt;
    largest = std::max(largest, std::abs(known.slope));
    optional<int64_t> trips = constantOf(spans.trips);
    bool fits = known.slope == 0 ||
                (trips ? isInt<32>(*trips) &&
                             isIntN(bits, known.start + known.slope * *trips)
                       : bits == 32 && isInt<30>(known.start));
    return fits ? Maybe(known) : nullopt;
  }

  Maybe address(GetElementPtrInst &step) {
    unsigned bits = layout.getIndexTypeSizeInBits(step.getType());
    SmallMapVector<Value *, APInt, 4> parts;
    APInt fixed(bits, 0);
    Maybe sum = get(step.getPointerOperand());
    if (!sum || !step.collectOffset(layout, bits, parts, fixed) ||
        !fixed.isSignedIntN(32))
      return nullopt;
    sum->start += fixed.getSExtValue();
    for (auto &[index, scale] : parts) {
      Maybe part = get(index);
      if (!part || !checked(*part, index->getType()) || !scale.isSignedIntN(28))
        return nullopt;
      sum->start += part->start * scale.getSExtValue();
      sum->slope += part->slope * scale.getSExtValue();
    }
    return checked(*sum, step.getType());
  }

  Maybe fold(Instruction &instruction, ArrayRef<Known> operands) const {
    SmallVector<Constant *> constants;
    for (auto [known, operand] : zip(operands, instruction.operands()))
      constants.push_back(
          operand->getType()->isIntegerTy()
              ? ConstantInt::get(operand->getType(), known.start, true, true)
              : nullptr);
    auto *folded =
        is_contained(constants, nullptr)
            ? nullptr
            : dyn_cast_if_present<ConstantInt>(
                  ConstantFoldInstOperands(&instruction, constants, layout));
    return folded && folded->getBitWidth() <= 64
               ? Maybe(Known{nullptr, folded->getSExtValue()})
               : nullopt;
  }

  Maybe compute(Instruction &instruction) {
    if (auto *step = dyn_cast<GetElementPtrInst>(&instruction))
      return address(*step);
    if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction))
      return nullopt;
    if (auto *choice = dyn_cast<SelectInst>(&instruction)) {
      Maybe test = get(choice->getCondition());
      return test ? get(choice->getOperand(test->start != 0 ? 1 : 2)) : nullopt;
    }
    SmallVector<Known, 2> in;
    for (Value *operand : instruction.operands()) {
      if (!get(operand))
        return nullopt;
      in.push_back(*get(operand));
    }
    if (all_of(in, std::mem_fn(&Known::isNumber)))
      return fold(instruction, in);
    Known lhs = in.front(), rhs = in.back();
    if (!all_of(in, [&](Known one) {
          return checked(one, instruction.getOperand(0)->getType());
        }))
      return nullopt;
    if (auto *test = dyn_cast<ICmpInst>(&instruction);
        test && lhs.base && lhs.base == rhs.base && lhs.slope == rhs.slope)
      return Known{nullptr, ICmpInst::compare(APInt(64, lhs.start, true),
                                              APInt(64, rhs.start, true),
                                              test->getSignedPredicate())
                                ? -1
                                : 0};
    if (lhs.base || rhs.base || !instruction.getType()->isIntegerTy())
      return nullopt;
    Maybe line = combine(instruction.getOpcode(), lhs, rhs);
    return line ? checked(*line, instruction.getType()) : nullopt;
  }

  static Maybe combine(unsigned opcode, Known lhs, Known rhs) {
    switch (opcode) {
    case Instruction::Add:
      return Known{nullptr, lhs.start + rhs.start, lhs.slope + rhs.slope};
    case Instruction::Sub:
      return Known{nullptr, lhs.start - rhs.start, lhs.slope - rhs.slope};
    case Instruction::Shl:
      return rhs.isNumber() && isUInt<4>(rhs.start)
                 ? combine(Instruction::Mul, lhs, {nullptr, 1 << rhs.start})
                 : nullopt;
    case Instruction::Mul:
      return lhs.isNumber() || rhs.isNumber()
                 ? Maybe(Known{nullptr, lhs.start * rhs.start,
                               lhs.start * rhs.slope + lhs.slope * rhs.start})
                 : nullopt;
    case Instruction::ZExt:
      return lhs.start >= 0 && lhs.slope >= 0 ? Maybe(lhs) : nullopt;
    case Instruction::SExt:
    case Instruction::Trunc:
      return lhs;
    default:
      return nullopt;
    }
  }

  /// Notes an access, and returns what it loads from a constant table.
  Maybe access(Instruction &instruction, bool isSure) {
    Maybe at = get(getLoadStorePointerOperand(&instruction));
    if (!at || !at->base) {
      unknown.insert(&instruction);
      return nullopt;
    }
    Probe::Reach &reach =
        result.reaches
            .try_emplace(&instruction,
                         Probe::Reach{at->start, at->start, at->slope})
            .first->second;
    if (reach.slope != at->slope)
      unknown.insert(&instruction);
    reach.low = std::min(reach.low, at->start);
    reach.high = std::max(reach.high, at->start);
    if (isa<StoreInst>(instruction) && isSure)
      reach.written.insert(at->start);
    auto *table = dyn_cast<Constant>(at->base);
    auto *loaded =
        table && at->slope == 0 && instruction.getType()->isIntegerTy()
            ? dyn_cast_if_present<ConstantInt>(ConstantFoldLoadFromConstPtr(
                  table, instruction.getType(),
                  APInt(layout.getPointerSizeInBits(), at->start, true),
                  layout))
            : nullptr;
    return loaded && loaded->getBitWidth() <= 64
               ? Maybe(Known{nullptr, loaded->getSExtValue()})
               : nullopt;
  }

  bool runBlock(BasicBlock *block, unsigned nesting) {
    ++result.visits[block];
    for (Instruction &instruction :
         make_range(block->getFirstNonPHIIt(), block->end())) {
      Maybe known = isa<LoadInst, StoreInst>(instruction)
                        ? access(instruction, nesting == 0)
                        : compute(instruction);
      values[&instruction] = known;
      ++steps;
    }
    return steps < maxSteps;
  }

  SmallVector<Maybe> incoming(BasicBlock *from, BasicBlock *to) {
    return map_to_vector(to->phis(), [&](PHINode &phi) {
      return get(phi.getIncomingValueForBlock(from));
    });
  }

  void setPhis(BasicBlock *block, ArrayRef<Maybe> known) {
    for (auto [phi, value] : zip(block->phis(), known))
      values[&phi] = value;
  }

  /// Takes every way from `block` to where they meet again, and returns that.
  BasicBlock *takeAllWays(BasicBlock *block, unsigned nesting) {
    DomTreeNode *meeting = after.getNode(block)->getIDom();
    BasicBlock *join = meeting ? meeting->getBlock() : nullptr;
    if (!join || nesting == maxNesting || join == loop.getHeader() ||
        loops.getLoopFor(join) != loops.getLoopFor(block) ||
        loops.getLoopFor(block)->isLoopExiting(block) ||
        loops.isLoopHeader(join))
      return nullptr;
    optional<SmallVector<Maybe>> merged;
    for (BasicBlock *way : successors(block)) {
      setPhis(way, incoming(block, way));
      if (!walk(way, join, nesting + 1))
        return nullptr;
      SmallVector<Maybe> own =
          map_to_vector(join->phis(), [&](PHINode &phi) { return get(&phi); });
      for (auto [one, other] : zip(own, merged ? *merged : own))
        one = one == other ? one : nullopt;
      merged = own;
    }
    setPhis(join, *merged);
    return join;
  }

  /// Runs from `block`, whose phis are set, to the phis of `end`.
  bool walk(BasicBlock *block, BasicBlock *end, unsigned nesting) {
    while (block != end) {
      if (!loop.contains(block) || !runBlock(block, nesting))
        return false;
      auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      Maybe test = !branch                     ? nullopt
                   : branch->isUnconditional() ? Known{nullptr, 1}
                   : loop.isLoopExiting(block)
                       ? Known{nullptr, loop.contains(branch->getSuccessor(0))}
                       : get(branch->getCondition());
      BasicBlock *next = test ? branch->getSuccessor(test->start != 0 ? 0 : 1)
                              : takeAllWays(block, nesting);
      if (!next || next == loop.getHeader())
        return false;
      if (test)
        setPhis(next, incoming(block, next));
      block = next;
    }
    return true;
  }

  Spans &spans;
  const Loop &loop;
  const LoopInfo &loops;
  const DataLayout &layout;
  PostDominatorTree after;
  DenseMap<Value *, Maybe> values;
  DenseSet<const Instruction *> unknown;
  Probe result;
  unsigned steps = 0;
  /// The steepest slope.
  int64_t largest = 0;
};
} // namespace

optional<Probe> dspc::map::probeIteration(Spans &spans, const LoopInfo &loops) {
  return Prober(spans, loops).run();
}
