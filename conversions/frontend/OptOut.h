//===- OptOut.h - Functions that are left to clang ------------------------===//
//
// `__attribute__((dspc_off))` and `[[dspc::off]]` become
// `annotate("dspc.off")`, which clang carries into the IR, and there the LLVM
// function attribute "dspc-off".
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_OPTOUT_H
#define DSPC_CONVERSIONS_FRONTEND_OPTOUT_H

namespace clang {
class FunctionDecl;
class SourceLocation;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace dspc {

/// Makes clang know the attribute. Further calls do nothing.
void registerOptOutAttribute();

/// Annotates `function`, because of an attribute or pragma at `at`.
void annotateOptOut(clang::FunctionDecl &function, clang::SourceLocation at);

/// Replaces the annotations, which would keep unused functions alive, by the
/// function attribute. Returns whether there were any.
bool lowerOptOutAnnotations(llvm::Module &module);

} // namespace dspc

#endif
