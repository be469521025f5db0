//===- Session.cpp - What the steps of one run of the pipeline share ------===//

#include "passes/pipeline/Session.h"

#include "passes/pipeline/Stages.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace mlir;
using namespace dspc;

MLIRContext &Session::context() {
  if (lazyContext)
    return *lazyContext;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext &made =
      lazyContext.emplace(registry, MLIRContext::Threading::DISABLED);
  made.loadAllAvailableDialects();
  made.printOpOnDiagnostic(false);
  made.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
      problem = diagnostic.str();
  });
  listenToRemarks(
      made, [this](Remark remark) { remarks.push_back(std::move(remark)); });
  return made;
}

LogicalResult Session::run(Stage stage, ModuleOp module) {
  PassManager passes(&context());
  addStage(passes, stage, options);
  // Once for a stage is enough to keep a fault from reaching the object.
  passes.enableVerifier(false);
  return success(succeeded(passes.run(module)) && succeeded(verify(module)));
}

void Session::say(bool isMissed, const std::string &text,
                  const llvm::DILocation *place,
                  const llvm::BasicBlock &block) {
  // Remainders and fringes repeat what was said of the main loop.
  if (!said.emplace(place, text).second)
    return;
  if (isMissed)
    block.getContext().diagnose(
        llvm::OptimizationRemarkMissed("dspc", "NotTransformed",
                                       llvm::DebugLoc(place), &block)
        << text);
  else
    block.getContext().diagnose(llvm::OptimizationRemark("dspc", "Transformed",
                                                         llvm::DebugLoc(place),
                                                         &block)
                                << text);
}

void Session::remarkLeft(const llvm::Loop &loop, const Reason &why) {
  say(true, leftToClang.str() + why.text, loop.getStartLoc(),
      *loop.getHeader());
}

StringRef Session::whyLeft(const llvm::DILocation *place) const {
  for (auto at = said.lower_bound({place, ""});
       at != said.end() && at->first == place; ++at)
    if (StringRef text = at->second; text.consume_front(leftToClang))
      return text;
  return {};
}
