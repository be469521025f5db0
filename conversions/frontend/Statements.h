//===- Statements.h - Find the statement that a pragma stands before ------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_STATEMENTS_H
#define DSPC_CONVERSIONS_FRONTEND_STATEMENTS_H

#include "clang/AST/StmtCXX.h"

namespace dspc {

/// The loop that `stmt` is, under any attributes; or null.
inline clang::Stmt *asLoop(clang::Stmt *stmt) {
  using namespace clang;
  while (auto *attributed = dyn_cast<AttributedStmt>(stmt))
    stmt = attributed->getSubStmt();
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(stmt) ? stmt
                                                                : nullptr;
}

/// Steps over the labels on the statement in `slot`, and returns the place in
/// the tree that holds the statement itself.
inline clang::Stmt *&skipLabels(clang::Stmt *&slot) {
  clang::Stmt **inner = &slot;
  while (llvm::isa<clang::LabelStmt, clang::SwitchCase>(*inner))
    // The statement is the last child, after the values of a `case`.
    for (clang::Stmt *&child : (*inner)->children())
      inner = &child;
  return *inner;
}

} // namespace dspc

#endif
