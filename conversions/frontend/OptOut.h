//===- OptOut.h - Functions and loops that are left to clang --------------===//
//
// `__attribute__((dspc_off))` and `[[dspc::off]]` become
// `annotate("dspc.off")`, which clang carries into the IR, and there the LLVM
// function attribute "dspc-off". A loop gets the property "dspc.off".
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_OPTOUT_H
#define DSPC_CONVERSIONS_FRONTEND_OPTOUT_H

#include "llvm/ADT/SmallVector.h"

namespace clang {
class ASTContext;
class Attr;
class FunctionDecl;
class SourceLocation;
} // namespace clang

namespace dspc {

/// Makes clang know the attribute. Further calls do nothing.
void registerOptOutAttribute();

/// Annotates `function`, because of an attribute or pragma at `at`.
void annotateOptOut(clang::FunctionDecl &function, clang::SourceLocation at);

/// Adds the mark to `attrs`, which are a loop's.
void addOptOut(llvm::SmallVectorImpl<const clang::Attr *> &attrs,
               clang::ASTContext &context, clang::SourceLocation at);

} // namespace dspc

#endif
