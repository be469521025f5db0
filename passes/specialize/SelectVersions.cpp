//===- SelectVersions.cpp - Keep the versions that pay --------------------===//

#include "dialects/spec/Spec.h"
#include "passes/specialize/Passes.h"
#include "support/Remarks.h"

namespace dspc {
#define GEN_PASS_DEF_SELECTVERSIONSPASS
#include "passes/specialize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// A version for constants must cost less than this share of the general code,
/// to be worth its size and its test.
static constexpr double maxVersionShare = 0.8;

namespace {
struct SelectVersions : dspc::impl::SelectVersionsPassBase<SelectVersions> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      spec::VersionOp general = version.getGeneral();
      if (!general || general == version || !version.getCycles() ||
          !general.getCycles() ||
          version.getCycles()->convertToDouble() <
              maxVersionShare * general.getCycles()->convertToDouble())
        continue;
      remarkMissed(version, "dropped this version: it is estimated to be "
                            "hardly faster than the general code");
      version.revert();
    }
  }
};
} // namespace
