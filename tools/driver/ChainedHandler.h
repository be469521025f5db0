//===- ChainedHandler.h - Step in front of clang's diagnostic handler -----===//

#ifndef DSPC_TOOLS_DRIVER_CHAINEDHANDLER_H
#define DSPC_TOOLS_DRIVER_CHAINEDHANDLER_H

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"

namespace dspc {

/// Takes over the handler of a context, and wants the remarks that it wants.
class ChainedHandler : public llvm::DiagnosticHandler {
public:
  explicit ChainedHandler(llvm::LLVMContext &context)
      : next(context.getDiagnosticHandler()) {}

  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override {
    return next->isAnalysisRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override {
    return next->isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return next->isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override {
    return next->isAnyRemarkEnabled();
  }

protected:
  std::unique_ptr<llvm::DiagnosticHandler> next;
};

} // namespace dspc

#endif
