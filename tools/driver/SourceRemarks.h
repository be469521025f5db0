//===- SourceRemarks.h - Remarks on bitcode, shown in its source ----------===//

#ifndef DSPC_TOOLS_DRIVER_SOURCEREMARKS_H
#define DSPC_TOOLS_DRIVER_SOURCEREMARKS_H

namespace clang {
class CompilerInstance;
} // namespace clang

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace dspc {

/// Makes `compiler`, which is compiling LLVM IR in `context`, print remarks as
/// it does for C. By itself it puts the location into the message.
void showRemarksInSource(clang::CompilerInstance &compiler,
                         llvm::LLVMContext &context);

} // namespace dspc

#endif
