//===- Candidates.cpp - Propose constants for the versions of a nest ------===//

#include "passes/prepare/Candidates.h"
#include "passes/recover/Steps.h"
#include "support/Markers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace dspc;

static constexpr int64_t likelyStrides[] = {1, -1, 2, 4, 8},
                         likelyFactors[] = {1, 2, 4, 8};
/// For what is both the step of a loop and the bound of one inside it.
static constexpr int64_t likelyGroups[] = {32, 64, 128};
static constexpr int64_t maxStride = 8, maxFactor = 64, maxSize = 8;
/// A value that a profile has seen is worth a version at this many times those.
static constexpr int64_t seenReach = 8;
/// A nest with more strides is slow to model, and no guess is likely to fit.
static constexpr size_t maxGuessedStrides = 6;
static constexpr unsigned maxDepth = 16;

bool dspc::isSameVariable(Value *lhs, Value *rhs) {
  auto *left = dyn_cast<Instruction>(lhs), *right = dyn_cast<Instruction>(rhs);
  return lhs == rhs ||
         (left && right && isa<LoadInst, GetElementPtrInst>(left) &&
          left->isSameOperationAs(right) &&
          equal(left->operand_values(), right->operand_values(),
                isSameVariable));
}

namespace {
/// Finds the run-time values that shape the addresses and bounds of a copy.
class Roles {
public:
  Roles(Function &copy, const LoopInfo &loops) : loops(loops) {
    for (Instruction &instruction : instructions(copy)) {
      if (isa<BranchInst, SelectInst>(instruction) &&
          loops.getLoopDepth(instruction.getParent()) > 1)
        noteFlag(instruction.getOperand(0));
      Value *pointer = getLoadStorePointerOperand(&instruction);
      if (!pointer)
        continue;
      scanAfresh(pointer);
      strides.insert_range(found);
      if (hasUnitStep || found.empty())
        continue;
      // Arguments come in the order of the source.
      llvm::stable_sort(found, [](Value *lhs, Value *rhs) {
        return isa<Argument>(lhs) &&
               (!isa<Argument>(rhs) || cast<Argument>(lhs)->getArgNo() <
                                           cast<Argument>(rhs)->getArgNo());
      });
      strideLists.push_back(found);
      if (isa<StoreInst>(instruction))
        ++stores[{found.front(), getUnderlyingObject(pointer)}];
    }
    for (Loop *loop : loops.getLoopsInPreorder())
      if (BranchInst *test = exitTestOf(*loop))
        if (auto *compare = dyn_cast<ICmpInst>(test->getCondition()))
          scanTest(*compare, *loop);
    for (Value *stride : windowStrides)
      if (!sizes.contains(stride))
        factors.insert(stride);
  }

  /// For each access without a constant step, the strides that it has.
  SmallVector<SmallVector<Value *>> strideLists;
  /// How many stores go through each pointer that moves by a stride.
  MapVector<std::pair<Value *, const Value *>, int64_t> stores;
  /// The lengths of circular buffers, for which no value is likely.
  SmallPtrSet<Value *, 2> moduli;
  /// Values without which something is not affine, and inner loops' bounds.
  SmallSetVector<Value *, 4> factors, sizes;
  /// What a loop adds to the counter that it tests.
  SmallPtrSet<Value *, 2> steps;
  /// All strides, those of rows too.
  SmallSetVector<Value *, 4> strides;
  /// Values that an inner loop only tests for being zero.
  SmallSetVector<Value *, 4> flags;

private:
  static BranchInst *exitTestOf(const Loop &loop) {
    for (BasicBlock *block : {loop.getHeader(), loop.getLoopLatch()})
      if (block && loop.isLoopExiting(block))
        return dyn_cast<BranchInst>(block->getTerminator());
    return nullptr;
  }

  static bool isInvariant(Value *value, unsigned depth = 0) {
    auto *instruction = dyn_cast<Instruction>(value);
    return !instruction ||
           (depth < maxDepth / 2 && !isa<PHINode>(instruction) &&
            all_of(
                instruction->operand_values(),
                [&](Value *operand) {
                  return isInvariant(operand, depth + 1);
                }));
  }

  /// The integer argument or load that `value` is a plain multiple or power of.
  Value *variableOf(Value *value) {
    Value *inner = nullptr;
    if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(inner)),
                                 m_Trunc(m_Value(inner)))) ||
        match(value, m_c_Mul(m_Value(inner), m_ConstantInt())) ||
        match(value, m_Neg(m_Value(inner))) ||
        match(value, m_Shl(m_ConstantInt(), m_Value(inner))))
      return variableOf(inner);
    if (!isa<Argument, LoadInst>(value) || !value->getType()->isIntegerTy() ||
        !isInvariant(value))
      return nullptr;
    auto *same = find_if(
        variables, [&](Value *other) { return isSameVariable(value, other); });
    return same == variables.end() ? variables.emplace_back(value) : *same;
  }

  void noteFlag(Value *condition) {
    Value *tested = nullptr;
    CmpPredicate predicate;
    if (match(condition, m_ICmp(predicate, m_Value(tested), m_Zero())) &&
        ICmpInst::isEquality(predicate))
      if (Value *variable = variableOf(tested))
        flags.insert(variable);
  }

  void scanAfresh(Value *value) {
    hasUnitStep = false;
    found.clear();
    scaled.clear();
    seen.clear();
    scan(value, nullptr, 0);
  }

  void noteStep(Value *step) {
    if (!step || isa<Constant>(step))
      hasUnitStep = true;
    else if (Value *variable = variableOf(step);
             variable && !is_contained(found, variable))
      found.push_back(variable);
  }

  /// Looks at `value` times `scale`, which is null for a constant.
  void scan(Value *value, Value *scale, unsigned depth) {
    auto *op = dyn_cast<Instruction>(value);
    if (!op || depth > maxDepth || isa<LoadInst, CallInst>(op) ||
        isInvariant(op) || !seen.insert(op).second)
      return;
    if (auto *phi = dyn_cast<PHINode>(op);
        phi && loops.isLoopHeader(phi->getParent())) {
      for (Value *incoming : phi->incoming_values()) {
        auto *next = dyn_cast<Instruction>(incoming);
        if (isa_and_present<BinaryOperator, GetElementPtrInst>(next) &&
            next->getOperand(0) == phi) {
          Value *step = next->getOperand(next->getNumOperands() - 1);
          noteStep(isa<Constant>(step) ? scale : step);
        } else {
          scan(incoming, scale, depth + 1);
        }
      }
      return;
    }
    if (op->isShift() || op->isIntDivRem())
      if (Value *variable = variableOf(op->getOperand(1))) {
        factors.insert(variable);
        if (match(op, m_IRem(m_Value(), m_Value())))
          moduli.insert(variable);
      }
    for (Use &operand : op->operands()) {
      Value *other = op->getOpcode() == Instruction::Mul
                         ? op->getOperand(1 - operand.getOperandNo())
                         : nullptr;
      if (Value *stride =
              other && isa<PHINode>(operand) ? variableOf(other) : nullptr;
          stride &&
          scaled.try_emplace(stride, operand).first->second != operand)
        windowStrides.insert(stride);
      scan(operand, other && !isa<Constant>(other) && !scale ? other : scale,
           depth + 1);
    }
  }

  void scanTest(ICmpInst &compare, const Loop &loop) {
    for (Value *side : compare.operand_values()) {
      if (Value *variable = loop.isOutermost() ? nullptr : variableOf(side))
        sizes.insert(variable);
      // A count that is divided by a step is affine only if nothing else moves.
      scanAfresh(side);
      auto *phi = dyn_cast<PHINode>(side);
      if (!loop.isInnermost())
        steps.insert_range(found);
      if (!phi || phi->getParent() != loop.getHeader() || !phi->hasNUses(1) ||
          !loop.isOutermost())
        factors.insert_range(found);
    }
  }

  const LoopInfo &loops;
  SmallVector<Value *> variables, found;
  /// For each stride of an address, a counter that it multiplies directly.
  SmallDenseMap<Value *, Value *> scaled;
  /// Those that multiply two, as in `in[(y * s + dy) * w + x * s + dx]`.
  SmallSetVector<Value *, 2> windowStrides;
  SmallPtrSet<Value *, 16> seen;
  bool hasUnitStep = false;
};

using Assignment = SmallMapVector<Value *, int64_t, 4>;

class Proposer {
public:
  Proposer(const Nest &nest, FunctionAnalysisManager &fam, Recall recall)
      : nest(nest), recall(recall),
        roles(*nest.copy, fam.getResult<LoopAnalysis>(*nest.copy)) {}

  /// The most promising first.
  SmallVector<Assignment, 0> propose(unsigned limit) {
    SmallVector<Assignment, 0> result;
    auto add = [&](const Assignment &values) {
      if (!values.empty() && result.size() < limit &&
          none_of(result, [&](const Assignment &other) {
            return equal(other, values);
          }))
        result.push_back(values);
    };
    for (unsigned rank : seq(limit)) {
      add(assignSeen(rank));
      // Options are mostly off.
      Assignment plain;
      for (Value *flag : roles.flags)
        if (std::optional<SmallVector<int64_t>> seen = seenValuesOf(flag);
            !roles.sizes.contains(flag) && !isElement(flag))
          plain[flag] = seen && !seen->empty() ? seen->front() : 0;
      add(plain);
      if (roles.strides.size() > maxGuessedStrides)
        continue;
      // Of two strides, the first or the last may be that of the elements.
      for (bool takeLast : {false, true})
        add(assign(rank, takeLast));
      for (Value *size : roles.sizes)
        if (SmallVector<int64_t> values = candidatesOf(size, 2, maxSize, {});
            rank < values.size()) {
          Assignment only;
          only[size] = values[rank];
          add(only);
        }
    }
    return result;
  }

  std::vector<Variable> run(unsigned limit) {
    SmallVector<Assignment, 0> versions = propose(limit);
    std::vector<Variable> variables;
    DenseMap<Value *, size_t> positions;
    for (auto [version, values] : enumerate(versions))
      for (auto [value, number] : values) {
        auto [position, isNew] = positions.try_emplace(value, variables.size());
        if (isNew)
          variables.push_back(
              {value, SmallVector<std::optional<int64_t>>(versions.size()),
               roles.sizes.contains(value), roles.factors.contains(value)});
        variables[position->second].constants[version] = number;
      }
    return variables;
  }

private:
  Value *inParent(Value *value) const {
    return isa<Argument>(value) ? nest.inputs[cast<Argument>(value)->getArgNo()]
                                : value;
  }

  std::optional<SmallVector<int64_t>> seenValuesOf(Value *variable) const {
    return recall ? recall(*inParent(variable), nest.location) : std::nullopt;
  }

  SmallVector<int64_t> candidatesOf(Value *variable, int64_t least,
                                    int64_t most, ArrayRef<int64_t> likely) {
    std::optional<SmallVector<int64_t>> seen = seenValuesOf(variable);
    auto [entry, isNew] = known.try_emplace(variable);
    if (isNew)
      entry->second = seen ? *seen : findCandidates(variable, nest.inputs);
    if (seen) {
      least *= least < 0 ? seenReach : 1;
      most *= seenReach;
      likely = {};
    }
    // Several stores in each step need room for all of them.
    int64_t room = 1;
    for (auto [walk, count] : roles.stores)
      room = walk.first == variable ? std::max(room, count) : room;
    auto fits = [&](int64_t value) {
      return value >= least && value <= most && value != 0 &&
             isIntN(variable->getType()->getIntegerBitWidth(), value);
    };
    SmallVector<int64_t> values = filter_to_vector(entry->second, fits);
    if (values.empty() && !roles.moduli.contains(variable) &&
        !isElement(variable))
      values = filter_to_vector(likely, [&](int64_t value) {
        return fits(value) && std::abs(value) >= room;
      });
    return values;
  }

  /// Whether `variable` comes from an array, and so differs from run to run.
  bool isElement(Value *variable) const {
    auto *load = dyn_cast<LoadInst>(inParent(variable));
    auto *step =
        load ? dyn_cast<GetElementPtrInst>(load->getPointerOperand()) : nullptr;
    return step && !step->hasAllConstantIndices();
  }

  /// Everything that a profile has seen repeated, in one version.
  Assignment assignSeen(unsigned rank) {
    Assignment result;
    for (auto [variables, least, most] :
         {std::tuple(&roles.factors, int64_t{1}, maxFactor),
          {&roles.sizes, 1, maxSize},
          {&roles.strides, -maxStride, maxStride}})
      for (Value *variable : *variables)
        if (SmallVector<int64_t> values =
                candidatesOf(variable, least, most, {});
            !values.empty() && seenValuesOf(variable))
          result.insert(
              {variable, values[std::min<size_t>(rank, values.size() - 1)]});
    return result;
  }

  Assignment assign(unsigned rank, bool takeLast) {
    Assignment result;
    auto pick = [&](Value *variable, ArrayRef<int64_t> values) {
      if (!values.empty())
        result.insert(
            {variable, values[std::min<size_t>(rank, values.size() - 1)]});
    };
    for (Value *factor : roles.factors)
      pick(factor, roles.sizes.contains(factor) && roles.steps.contains(factor)
                       ? candidatesOf(factor, 1, 2 * maxFactor, likelyGroups)
                       : candidatesOf(factor, 1, maxFactor, likelyFactors));
    for (ArrayRef<Value *> strides : roles.strideLists)
      if (none_of(strides,
                  [&](Value *stride) { return result.contains(stride); })) {
        Value *stride = takeLast ? strides.back() : strides.front();
        // Each choice between strides already takes two versions.
        pick(stride,
             candidatesOf(stride, -maxStride, maxStride,
                          ArrayRef(likelyStrides)
                              .take_front(strides.size() > 1 ? 1 : SIZE_MAX)));
      }
    return result;
  }

  const Nest &nest;
  Recall recall;
  Roles roles;
  DenseMap<Value *, SmallVector<int64_t>> known;
};
} // namespace

std::vector<Variable> dspc::proposeConstants(const Nest &nest,
                                             FunctionAnalysisManager &fam,
                                             const RecoverOptions &options) {
  return Proposer(nest, fam, options.recall).run(options.rewrites.maxVersions);
}

/// `spelled` is the load, if any, whose place gives `value` its name.
static void mark(Value *value, const Variable &variable,
                 BasicBlock::iterator before, Value *spelled) {
  IRBuilder<> builder(before->getParent(), before);
  auto *load = dyn_cast<LoadInst>(spelled);
  builder.SetCurrentDebugLocation(load ? load->getDebugLoc() : nullptr);
  SmallVector<Value *> arguments = {value, builder.getInt1(variable.isSize),
                                    builder.getInt1(variable.isFactor)};
  for (std::optional<int64_t> number : variable.constants)
    arguments.push_back(number ? static_cast<Value *>(builder.getInt64(*number))
                               : PoisonValue::get(builder.getInt64Ty()));
  builder.CreateCall(before->getModule()->getOrInsertFunction(
                         candidateMarker, FunctionType::get(builder.getVoidTy(),
                                                            /*isVarArg=*/true)),
                     arguments);
}

void dspc::markCandidates(const Nest &nest, ArrayRef<Variable> variables) {
  BasicBlock::iterator start = nest.copy->front().getFirstNonPHIOrDbgOrAlloca();
  for (const Variable &variable : variables) {
    if (auto *argument = dyn_cast_or_null<Argument>(variable.value))
      mark(argument, variable, start, nest.inputs[argument->getArgNo()]);
    else if (isa_and_nonnull<LoadInst>(variable.value))
      for (Instruction &load : instructions(nest.copy))
        if (isSameVariable(&load, variable.value))
          mark(&load, variable, std::next(load.getIterator()), &load);
  }
}
