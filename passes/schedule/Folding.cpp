//===- Folding.cpp - Ops that LLVM folds to other bits than they compute --===//

#include "passes/schedule/Folding.h"

#include "passes/analysis/Dependences.h"
#include "passes/schedule/Lanes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Whether `load` cannot be from a constant table that unrolled inner loops
/// read.
static bool isData(const MemoryAccess &load, ArrayRef<MemoryAccess> all) {
  for (Value counter : countersAround(load.operation()))
    if (llvm::any_of(all, [&](const MemoryAccess &other) {
          return other.dependsOn(counter);
        })) {
      if (load.dependsOn(counter))
        return true;
      break;
    }
  return llvm::any_of(all, [&](const MemoryAccess &other) {
    return other.isStore() && other.array() == load.array();
  });
}

/// The values that no unrolling makes constants.
static DenseSet<Value> findData(spec::VersionOp version) {
  SmallVector<MemoryAccess> all = accessesIn(version);
  SetVector<Value> data;
  for (const MemoryAccess &access : all)
    if (!access.isStore() && isData(access, all))
      data.insert_range(access.operation()->getResults());
  version.getCode().walk([&](spec::MayAccessOp op) {
    if (op.getReason())
      data.insert_range(op.getResults());
  });
  for (size_t i = 0; i < data.size(); ++i)
    for (OpOperand &use : data[i].getUses()) {
      Operation *user = use.getOwner();
      bool isYield = user->hasTrait<OpTrait::IsTerminator>();
      auto loop = dyn_cast<AffineForOp>(isYield ? user->getParentOp() : user);
      unsigned position = use.getOperandNumber() -
                          (loop && !isYield ? loop.getNumControlOperands() : 0);
      if (loop && position < loop.getNumResults())
        data.insert(loop.getRegionIterArgs()[position]);
      if (isYield || (loop && position < loop.getNumResults()))
        data.insert(
            (isYield ? user->getParentOp() : user)->getResult(position));
      else
        data.insert_range(user->getResults());
    }
  return {data.begin(), data.end()};
}

Operation *dspc::preventFolding(spec::VersionOp version) {
  SmallVector<Operation *> inexact;
  version.getCode().walk([&](Operation *op) {
    if (isInexactCall(op) || isa<LLVM::FMulAddOp>(op))
      inexact.push_back(op);
  });
  if (inexact.empty())
    return nullptr;
  for (auto view : version.getCode().getOps<spec::ViewOp>())
    view.setOpaque(true);

  bool isFused = spec::targetOf(version).getFma();
  DenseSet<Value> data = findData(version);
  auto *exposed = llvm::find_if(inexact, [&](Operation *op) {
    bool needsFactor = isFused && isa<LLVM::FMulAddOp>(op);
    return llvm::none_of(op->getOperands().drop_back(needsFactor ? 1 : 0),
                         [&](Value operand) { return data.contains(operand); });
  });
  return exposed == inexact.end() ? nullptr : *exposed;
}
