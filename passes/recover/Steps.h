//===- Steps.h - The parts of recovery ------------------------------------===//

#ifndef DSPC_PASSES_RECOVER_STEPS_H
#define DSPC_PASSES_RECOVER_STEPS_H

#include "passes/recover/Nest.h"
#include "support/RunPasses.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace dspc {

/// The source's spelling of `instruction` in quotes, or else `otherwise`.
std::string quoted(const llvm::Instruction &instruction, Speller spell,
                   llvm::StringRef otherwise);

/// Says that the copy is only right if `condition` holds whenever this point is
/// reached. It becomes a `spec.expect`, which a guard must establish.
llvm::CallInst *expect(llvm::IRBuilderBase &builder, llvm::Value *condition);
bool isExpectation(const llvm::Instruction &instruction);

/// Whether the user has asked that `loop` keep its shape.
bool isOptedOut(const llvm::Loop &loop);

/// Whether `call` is to a function worth inlining into a nest.
bool isSmallHelper(llvm::CallBase &call, const llvm::Function &parent,
                   llvm::FunctionAnalysisManager &fam);

/// What `call` does, if it returns and writes nothing but `errno` and through
/// its arguments.
std::optional<llvm::MemoryEffects> summarizeCall(const llvm::CallBase &call);

/// Why `instruction` cannot be part of a nest.
Obstacle findObstacle(const llvm::Instruction &instruction,
                      const RecoverOptions &options);

/// The same for `call` and the helpers that would be inlined for it, which is
/// cheaper than to inline them.
Obstacle findObstacleBehind(llvm::CallBase &call, const llvm::Function &parent,
                            llvm::FunctionAnalysisManager &fam,
                            const RecoverOptions &options, unsigned depth = 0);

/// Whether `type` is one in which clang passes a complex number.
bool isComplexType(const llvm::Type *type);

/// Whether `call` is a complex product, or rounds to an integer.
bool isExpandedMathCall(const llvm::CallBase &call);

/// Leaves of each such call only what rare numbers need.
void expandMathCalls(llvm::Function &copy);

/// Makes the two parts of each complex number values of their own.
void splitComplexNumbers(llvm::Function &copy,
                         llvm::FunctionAnalysisManager &fam);

/// What `call` is likely to reach, if it goes through a pointer for a result.
llvm::SmallVector<llvm::Function *> possibleTargets(llvm::CallBase &call);

/// Expects each such call to reach a target for which it `fits`, and makes it
/// direct. Returns whether there was any.
bool resolveCallbacks(llvm::Function &copy,
                      llvm::function_ref<bool(llvm::CallBase &)> fits);

/// Whether a copy of `nest` can have its own instance of the variable `local`.
bool isPrivateTo(const Nest &nest, const llvm::AllocaInst &local);

/// Fills in the inputs and outputs of `nest`, and returns a function that is
/// its blocks as they are. Adds to `fatalExits` its blocks for the exits that
/// end the program.
llvm::Function *
copyVerbatim(Nest &nest, llvm::FunctionAnalysisManager &fam,
             llvm::SmallVectorImpl<llvm::BasicBlock *> *fatalExits = nullptr,
             bool reusesInputs = false);

/// Takes from `function` the freedom to give other bits than another copy of
/// the same code: its fast-math flags, and its undefined values.
void makeComparable(llvm::Function &function);

/// The same as `copyVerbatim` for the general copy, with helpers inlined.
llvm::Function *copyNest(Nest &nest, llvm::FunctionAnalysisManager &fam,
                         const RecoverOptions &options);

/// Turns the small branches of `copy` into selects, and its switches into
/// branches.
void simplifyBranches(llvm::Function &copy, llvm::FunctionAnalysisManager &fam,
                      bool hoistsCommon);

/// Whether `block` leads straight to a call that does not return.
bool isFatal(const llvm::BasicBlock &block);

/// Expects that no test of sizes and indices leads to such a block, be it in
/// `copy` or one of the `fatalExits` of it.
void assumeChecks(llvm::Function &copy,
                  llvm::ArrayRef<llvm::BasicBlock *> fatalExits,
                  llvm::FunctionAnalysisManager &fam);
/// Lets each `assert` on floating-point data that a helper has brought into
/// `copy` seem to return, so that it is no way out of the loops.
void keepAssertsInLine(llvm::Function &copy);

/// Whether `instruction` is such an expectation. What follows it may only be
/// safe because of it.
bool isCheck(const llvm::Instruction &instruction);

/// Turns each `switch` whose cases all fall through into a row of tests.
void chainCases(llvm::Function &copy, llvm::FunctionAnalysisManager &fam);

/// Turns each choice between places at fixed distances from one pointer into a
/// choice of the distance, if no counter has a say in it.
void mergeOffsets(llvm::Function &copy, llvm::FunctionAnalysisManager &fam);

/// Whether `instruction` only serves arrays of variable length in a loop whose
/// lengths have turned out to be constant.
bool servesFixedArrays(const llvm::Instruction &instruction);
/// Makes those ordinary local arrays of `copy`.
void hoistFixedArrays(llvm::Function &copy);
/// Erases the local arrays that are only filled. SROA leaves the unused part of
/// `float sums[4] = {0}` so.
void dropUnreadArrays(llvm::Function &copy);

/// Writes out the short loops over small local arrays, if that lets each
/// element become a variable.
void splitSmallArrays(llvm::Function &copy, llvm::FunctionAnalysisManager &fam);

/// Turns `memset` and `memcpy` into loops, over the type that the rest of
/// `copy` uses for that memory.
void expandMemoryCalls(llvm::Function &copy,
                       llvm::FunctionAnalysisManager &fam);

/// Whether both are the same argument, or the same load of one.
bool isSameVariable(llvm::Value *lhs, llvm::Value *rhs);

/// Expects that each field which the verbatim `copy` reads, and was also given
/// as an input, still has that value. `map` leads from the nest to the copy.
void reuseInputs(const Nest &nest, llvm::Function &copy,
                 const llvm::ValueToValueMapTy &map);

/// A stride, step, shift, divisor or small size of a nest's copy.
struct Variable {
  /// An argument or a load, followed through later rewrites.
  llvm::WeakTrackingVH value;
  /// For each version, what it is in that.
  llvm::SmallVector<std::optional<int64_t>> constants;
  /// As those of `spec.candidate`.
  bool isSize, isFactor;
};

/// The values that they are known or likely to take, for each
/// version. The loops must be as the source has them.
std::vector<Variable> proposeConstants(const Nest &nest,
                                       llvm::FunctionAnalysisManager &fam,
                                       const RecoverOptions &options);

/// Records them in the copy, as calls that become `spec.candidate` ops.
void markCandidates(const Nest &nest, llvm::ArrayRef<Variable> variables);

/// Moves invariant arithmetic out of `loop`, and the loads that its tests and
/// steps need. With `speculate`, also loads that a store might overwrite.
void hoistInvariants(llvm::Loop &loop, llvm::FunctionAnalysisManager &fam,
                     bool speculate);

/// Makes two loops of one whose counter is divided by a factor of its bound.
/// Returns whether it did.
bool splitFlatLoop(llvm::Loop &loop, llvm::FunctionAnalysisManager &fam);

/// In the counted loop at `header`, replaces each pointer that every iteration
/// sets anew for the next one by its formula.
void followResets(llvm::BasicBlock *header, llvm::FunctionAnalysisManager &fam);

/// Restates each index that wraps around a circular buffer as a remainder.
void unwrapCounters(llvm::Loop &loop, llvm::ScalarEvolution &evolution);

/// Gives a counter to a loop that takes at most a constant from what is left in
/// each iteration. Returns whether it did.
bool countChunks(llvm::Loop &loop, llvm::ScalarEvolution &evolution);

/// Splits an exit on `a && b` or `a || b` into two. Returns whether it did.
bool splitExitTests(llvm::Loop &loop);

/// Where `loop` is sure to end, and how often it has repeated by then.
struct Count {
  llvm::BasicBlock *exiting;
  /// An i64 in the preheader.
  llvm::Value *backEdges;
};
std::optional<Count> findCount(llvm::Loop &loop,
                               llvm::FunctionAnalysisManager &fam);

/// Makes the loop at `header` run to its count, idle once it has taken one of
/// the `early` exit blocks, and take that exit afterwards.
void foldEarlyExits(llvm::BasicBlock *header, llvm::BasicBlock *latch,
                    llvm::ArrayRef<llvm::BasicBlock *> early);

/// Brings every loop of the copy into the form
/// `for (uint64_t i = 0; i < count; i++)`, with the test in a header that
/// holds nothing else, and states what steps along with `i` in terms of `i`.
Obstacle countLoops(Nest &nest, llvm::FunctionAnalysisManager &fam,
                    const RecoverOptions &options);

/// Why `findCount` has failed on `loop`.
Reason explainUncounted(const llvm::Loop &loop,
                        llvm::FunctionAnalysisManager &fam, Speller spell);

/// If the optimized copy of `nest` is to be timed, puts the end of that on each
/// exit, and returns the variable that they share. Otherwise null.
llvm::Value *prepareRace(const Nest &nest);

/// Replaces `call`, of such a copy, by its code with the start of the timing.
void startRace(llvm::CallInst &call, llvm::Value *race);

} // namespace dspc

#endif
