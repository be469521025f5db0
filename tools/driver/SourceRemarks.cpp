//===- SourceRemarks.cpp - Remarks on bitcode, shown in its source --------===//

#include "tools/driver/SourceRemarks.h"

#include "tools/driver/ChainedHandler.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace {
class SourceRemarks : public dspc::ChainedHandler {
public:
  SourceRemarks(clang::CompilerInstance &compiler, LLVMContext &context)
      : ChainedHandler(context), compiler(compiler) {}

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info);
    if (!remark || info.getSeverity() != DS_Remark || !remark->isEnabled() ||
        remark->isVerbose() || !remark->isLocationAvailable() ||
        remark->getLocation().getLine() == 0)
      return next->handleDiagnostics(info);

    clang::DiagnosticsEngine &diags = compiler.getDiagnostics();
    clang::DiagnosticOptions &options = diags.getDiagnosticOptions();
    bool showsCarets = options.ShowCarets;
    clang::SourceLocation at = locate(remark->getLocation());
    if (at.isInvalid()) {
      at = invent(remark->getLocation());
      options.ShowCarets = false;
    }
    namespace diag = clang::diag;
    diags.Report(at, remark->isPassed()
                         ? diag::remark_fe_backend_optimization_remark
                     : remark->isMissed()
                         ? diag::remark_fe_backend_optimization_remark_missed
                         : diag::remark_fe_backend_optimization_remark_analysis)
        << clang::AddFlagValue(remark->getPassName()) << remark->getMsg();
    options.ShowCarets = showsCarets;
    return true;
  }

private:
  /// Invalid if the file is gone, or no longer has that place.
  clang::SourceLocation locate(const DiagnosticLocation &where) {
    // The link may run in another folder than the compile.
    std::string path = where.getAbsolutePath();
    if (sys::fs::equivalent(path, where.getRelativePath()))
      path = where.getRelativePath();
    clang::OptionalFileEntryRef file =
        compiler.getFileManager().getOptionalFileRef(path);
    if (!file)
      return {};
    clang::SourceManager &sources = compiler.getSourceManager();
    auto [known, isNew] = files.try_emplace(path);
    if (isNew)
      known->second = sources.createFileID(*file, {}, clang::SrcMgr::C_User);
    unsigned column = std::max(where.getColumn(), 1U);
    clang::SourceLocation at =
        sources.translateLineCol(known->second, where.getLine(), column);
    bool isThere = at.isValid() &&
                   sources.getSpellingLineNumber(at) == where.getLine() &&
                   sources.getSpellingColumnNumber(at) == column;
    return isThere ? at : clang::SourceLocation();
  }

  /// That place in a blank file of that name.
  clang::SourceLocation invent(const DiagnosticLocation &where) {
    unsigned column = std::max(where.getColumn(), 1U);
    clang::SourceManager &sources = compiler.getSourceManager();
    return sources.translateLineCol(
        sources.createFileID(MemoryBuffer::getMemBufferCopy(
            std::string(where.getLine() - 1, '\n') + std::string(column, ' '),
            where.getRelativePath())),
        where.getLine(), column);
  }

  clang::CompilerInstance &compiler;
  StringMap<clang::FileID> files;
};
} // namespace

void dspc::showRemarksInSource(clang::CompilerInstance &compiler,
                               LLVMContext &context) {
  context.setDiagnosticHandler(
      std::make_unique<SourceRemarks>(compiler, context));
}
