//===- Frontend.cpp - What dspc adds to clang's front end -----------------===//

#include "conversions/frontend/Frontend.h"

#include "conversions/frontend/FlowPragmas.h"
#include "conversions/frontend/NameCollector.h"
#include "conversions/frontend/OptOut.h"
#include "conversions/frontend/Pragma.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Frontend/MultiplexConsumer.h"

using namespace clang;

namespace dspc {

// Clang constructs a plugin itself and can pass it nothing but strings.
static SourceNames *namesToFill = nullptr;
static bool wantsFlowFacts = false;

namespace {

/// Sees each top-level declaration just before code generation does.
class Plugin : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(createPragmaConsumer(compiler.getPreprocessor()));
    if (namesToFill)
      consumers.push_back(createNameCollector(*namesToFill));
    if (wantsFlowFacts)
      consumers.push_back(createFlowConsumer(compiler));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }
};

} // namespace

FrontendExtensions::FrontendExtensions(SourceNames *names,
                                       bool readsFlowFacts) {
  // At file scope this would be dropped when linking from a static library.
  static FrontendPluginRegistry::Add<Plugin> plugin(
      "dspc", "dspc's pragma, and source names for its remarks");
  registerOptOutAttribute();
  namesToFill = names;
  wantsFlowFacts = readsFlowFacts;
}

FrontendExtensions::~FrontendExtensions() { namesToFill = nullptr; }

} // namespace dspc
