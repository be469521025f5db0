//===- AddLevels.cpp - Versions for processors with wider vectors ---------===//

#include "dialects/spec/Spec.h"
#include "mlir/IR/IRMapping.h"
#include "passes/specialize/Passes.h"

namespace dspc {
#define GEN_PASS_DEF_ADDLEVELSPASS
#include "passes/specialize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static void addLevel(spec::VersionOp version, spec::TargetAttr target) {
  IRMapping copies;
  spec::VersionOp copy = version.duplicate(copies);
  copy->setAttr(spec::targetAttrName, target);
  std::string when = "the processor has " + target.getLevel().str();
  copy.setWhen(version.getWhen() ? when + " and " + version.getWhen()->str()
                                 : when);
}

namespace {
struct AddLevels : dspc::impl::AddLevelsPassBase<AddLevels> {
  void runOnOperation() override {
    for (Operation &function : getOperation().getOps())
      if (auto wider =
              cast_or_null<ArrayAttr>(function.removeAttr(spec::widerAttrName)))
        for (spec::VersionOp version : spec::versionsIn(&function))
          for (Attribute target : llvm::reverse(wider))
            addLevel(version, cast<spec::TargetAttr>(target));
  }
};
} // namespace
