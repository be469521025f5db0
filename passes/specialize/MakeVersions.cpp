//===- MakeVersions.cpp - Versions of a nest for constant values ----------===//

#include "dialects/spec/Spec.h"
#include "passes/specialize/Fold.h"
#include "passes/specialize/Passes.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace dspc {
#define GEN_PASS_DEF_MAKEVERSIONSPASS
#include "passes/specialize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static std::string nameOf(spec::CandidateOp candidate) {
  Value value = candidate.getValue();
  return quoted(candidate.getLoc(),
                quoted(value.getLoc(), value.getDefiningOp<LLVM::LoadOp>()
                                           ? "a value in memory"
                                           : "a variable"));
}

/// Puts `number` in place of the candidate's value, from there on.
static void bind(spec::CandidateOp candidate, int64_t number) {
  ImplicitLocOpBuilder b(candidate.getLoc(), candidate);
  Value value = candidate.getValue(),
        constant = arith::ConstantIntOp::create(b, value.getType(), number);
  value.replaceUsesWithIf(constant, [&](OpOperand &use) {
    Operation *user =
        candidate->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return user && candidate->isBeforeInBlock(user) &&
           !isa<spec::CandidateOp>(use.getOwner());
  });
  spec::ExpectOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value, constant));
}

/// Binds the candidates in `version` to their constants at `position`. Fails if
/// there are none, or if the code is known to be wrong for them.
static LogicalResult specialize(spec::VersionOp version, size_t position) {
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> parts;
  version.getCode().walk([&](spec::CandidateOp candidate) {
    ArrayRef<int64_t> constants = candidate.getConstants();
    if (position < constants.size() &&
        constants[position] != spec::noConstant) {
      bind(candidate, constants[position]);
      parts.insert(nameOf(candidate) + " is " +
                   std::to_string(constants[position]));
      version.setSized(version.getSized() || candidate.getSize());
      version.setEnabling(version.getEnabling() || candidate.getFactor());
    }
    candidate.erase();
  });
  foldIntegers(version.getSpecialized());
  WalkResult refuted = version.getCode().walk([](spec::ExpectOp op) {
    if (matchPattern(op.getCondition(), m_Zero()))
      return WalkResult::interrupt();
    if (matchPattern(op.getCondition(), m_One()))
      op.erase();
    return WalkResult::advance();
  });
  eraseDeadOps(version);
  version.setWhen(llvm::join(parts, " and "));
  return success(!parts.empty() && !refuted.wasInterrupted());
}

static void makeVersions(Block &block, size_t count) {
  SmallVector<Operation *> nest = spec::nestIn(block);
  if (nest.empty())
    return;
  SmallVector<Value> results = spec::usedAfter(nest);
  // What is computed ahead of the loops may depend on the constants too.
  SmallVector<Operation *> copied;
  for (Operation &op :
       llvm::make_range(block.begin(), nest.front()->getIterator()))
    if (isa<spec::CandidateOp>(op) || isMemoryEffectFree(&op))
      copied.push_back(&op);
  llvm::append_range(copied, nest);

  SmallVector<spec::VersionOp> versions;
  for (size_t position : llvm::seq(count)) {
    OpBuilder b(nest.front());
    auto version = spec::VersionOp::create(b, spec::locate(nest),
                                           ValueRange(results).getTypes());
    b.setInsertionPointToEnd(&version.getCode());
    IRMapping copies;
    for (Operation *op : copied)
      b.clone(*op, copies);
    spec::YieldOp::create(b, version.getLoc(),
                          llvm::map_to_vector(results, [&](Value value) {
                            return copies.lookup(value);
                          }));
    if (failed(specialize(version, position))) {
      version.erase();
      continue;
    }
    versions.push_back(version);
  }
  for (spec::VersionOp version : llvm::reverse(versions)) {
    version.takeOriginal(nest, results);
    nest = {version};
    results.assign(version.result_begin(), version.result_end());
  }
  for (spec::VersionOp version : versions)
    remarkDone(version,
               "made a version of this nest for when " + *version.getWhen());
}

namespace {
struct MakeVersions : dspc::impl::MakeVersionsPassBase<MakeVersions> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      size_t count = 0;
      function.walk([&](spec::CandidateOp op) {
        count = std::max(count, op.getConstants().size());
      });
      if (count != 0 && function.getBody().hasOneBlock() &&
          spec::versionsIn(function).empty())
        makeVersions(function.front(), count);
      function.walk([](spec::CandidateOp op) { op.erase(); });
    }
  }
};
} // namespace
