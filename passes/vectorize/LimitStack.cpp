//===- LimitStack.cpp - Give back the versions that need too much stack ---===//

#include "dialects/spec/Layout.h"
#include "dialects/spec/Spec.h"
#include "passes/vectorize/Passes.h"
#include "support/Remarks.h"

namespace dspc {
#define GEN_PASS_DEF_LIMITSTACKPASS
#include "passes/vectorize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// The most bytes of buffers and local arrays that are alive at once in
/// `block`, where `version` is the one that runs.
static uint64_t stackBytes(Block &block, spec::VersionOp version) {
  uint64_t own = 0, inner = 0;
  for (Operation &op : block) {
    if (auto scratch = dyn_cast<spec::ScratchOp>(op))
      own += scratch.getType().getNumElements() *
             spec::Layout::of(&op).sizeOf(scratch.getType().getElementType());
    // Recovery copies only local arrays of a fixed size, which is in their
    // type.
    if (auto local = dyn_cast<LLVM::AllocaOp>(op))
      own += spec::Layout::of(&op).sizeOf(local.getElemType());
    bool isOther = isa<spec::VersionOp>(op) && &op != version;
    for (Region &region : op.getRegions().drop_front(isOther ? 1 : 0))
      for (Block &nested : region)
        inner = std::max(inner, stackBytes(nested, version));
  }
  return own + inner;
}

namespace {
struct LimitStack : dspc::impl::LimitStackPassBase<LimitStack> {
  using Base::Base;
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      auto function = version->getParentOfType<FunctionOpInterface>();
      if (!function || stackBytes(function.front(), version) <= bytes)
        continue;
      remarkMissed(version, leftToClang + "its local arrays need more stack "
                                          "than -fdspc-realtime allows");
      version.revert();
    }
  }
};
} // namespace
