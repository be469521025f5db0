//===- Pragma.cpp - #pragma dspc off --------------------------------------===//
//
// Clang's parser has no hook for new statement pragmas, and tokens injected in
// their place would not combine with labels and other pragmas. So the handler
// only notes where each pragma stands, and the finished declaration is searched
// for what comes next.
//
//===----------------------------------------------------------------------===//

#include "conversions/frontend/Pragma.h"

#include "conversions/frontend/OptOut.h"
#include "conversions/frontend/Statements.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"

#include <deque>

using namespace clang;

namespace dspc {

namespace {

/// The pragmas that have been read and not yet applied, in source order.
struct Pragmas {
  explicit Pragmas(DiagnosticsEngine &diags) : diags(diags) {}

  template <unsigned N> void error(SourceLocation at, const char (&text)[N]) {
    diags.Report(at, diags.getCustomDiagID(DiagnosticsEngine::Error, text));
    ++errors;
  }

  DiagnosticsEngine &diags;
  std::deque<SourceLocation> pending;
  unsigned errors = 0;
};

class Handler : public PragmaHandler {
public:
  explicit Handler(std::shared_ptr<Pragmas> pragmas)
      : PragmaHandler("dspc"), pragmas(std::move(pragmas)) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer,
                    Token &) override {
    Token token;
    preprocessor.LexUnexpandedToken(token);
    if (token.isNot(tok::identifier) ||
        !token.getIdentifierInfo()->isStr("off"))
      return pragmas->error(token.getLocation(),
                            "expected 'off' after '#pragma dspc'");
    preprocessor.LexUnexpandedToken(token);
    if (token.isNot(tok::eod))
      return pragmas->error(token.getLocation(),
                            "extra tokens after '#pragma dspc off'");
    pragmas->pending.push_back(introducer.Loc);
  }

private:
  std::shared_ptr<Pragmas> pragmas;
};

class Consumer : public ASTConsumer {
public:
  explicit Consumer(std::shared_ptr<Pragmas> pragmas)
      : pragmas(std::move(pragmas)) {}

  void Initialize(ASTContext &astContext) override { context = &astContext; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group)
      placeInDecl(decl);
    return true;
  }

  void HandleTranslationUnit(ASTContext &) override {
    while (!pragmas->pending.empty())
      rejectNext();
  }

private:
  bool nextIsBefore(SourceLocation at) const {
    return !pragmas->pending.empty() && at.isValid() &&
           context->getSourceManager().isBeforeInTranslationUnit(
               pragmas->pending.front(), at);
  }

  /// Removes the pragmas before `at` and returns where the last one stands,
  /// which is invalid if there is none.
  SourceLocation takeBefore(SourceLocation at) {
    SourceLocation last;
    for (; nextIsBefore(at); pragmas->pending.pop_front())
      last = pragmas->pending.front();
    return last;
  }

  void rejectBefore(SourceLocation at) {
    while (nextIsBefore(at))
      rejectNext();
  }

  void rejectNext();
  void placeInDecl(Decl *decl);
  void placeInStmt(Stmt *parent);
  void markLoop(Stmt *&slot, SourceLocation pragma);

  std::shared_ptr<Pragmas> pragmas;
  ASTContext *context = nullptr;
};

} // namespace

void Consumer::rejectNext() {
  // A loop with an error in it is missing from the tree, and the pragma before
  // it is not to blame.
  if (pragmas->diags.getNumErrors() == pragmas->errors)
    pragmas->error(pragmas->pending.front(),
                   "'#pragma dspc off' must come right before a for, while or "
                   "do loop, or a function definition");
  pragmas->pending.pop_front();
}

void Consumer::placeInDecl(Decl *decl) {
  if (decl->isImplicit() || !nextIsBefore(decl->getEndLoc()))
    return;
  FunctionDecl *function = decl->getAsFunction();
  if (function && function->doesThisDeclarationHaveABody()) {
    if (SourceLocation at = takeBefore(decl->getBeginLoc()); at.isValid())
      annotateOptOut(*function, at);
    if (Stmt *body = function->getBody())
      placeInStmt(body);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl)) {
    rejectBefore(decl->getBeginLoc());
    for (Decl *member : cast<DeclContext>(decl)->decls())
      placeInDecl(member);
  }
  rejectBefore(decl->getEndLoc());
}

/// Applies or rejects every pragma up to the end of `parent`. Expressions
/// are entered only if they hold a pragma.
void Consumer::placeInStmt(Stmt *parent) {
  rejectBefore(parent->getBeginLoc());
  // These two keep their bodies out of their children.
  if (auto *captured = dyn_cast<CapturedStmt>(parent))
    placeInStmt(captured->getCapturedStmt());
  else if (auto *block = dyn_cast<BlockExpr>(parent))
    placeInStmt(block->getBody());

  auto *branch = dyn_cast<IfStmt>(parent);
  for (Stmt *&child : parent->children()) {
    // The end of a statement proves nothing: that of an OpenMP directive is the
    // end of its line, with its body still to come.
    if (!child || (isa<Expr>(child) && !nextIsBefore(child->getEndLoc())))
      continue;
    if (branch && child == branch->getElse())
      rejectBefore(branch->getElseLoc());
    Stmt *&slot = skipLabels(child);
    Stmt *loop = asLoop(slot);
    if (loop)
      if (SourceLocation at = takeBefore(loop->getBeginLoc()); at.isValid())
        markLoop(slot, at);
    placeInStmt(loop ? loop : slot);
  }
  rejectBefore(parent->getEndLoc());
}

void Consumer::markLoop(Stmt *&slot, SourceLocation pragma) {
  // Code generation reads only the attributes directly on a loop, so ours must
  // join those and not wrap them.
  SmallVector<const Attr *> attrs;
  SourceLocation begin = slot->getBeginLoc();
  while (auto *attributed = dyn_cast<AttributedStmt>(slot)) {
    llvm::append_range(attrs, attributed->getAttrs());
    slot = attributed->getSubStmt();
  }
  addOptOut(attrs, *context, pragma);
  slot = AttributedStmt::Create(*context, begin, attrs, slot);
}

std::unique_ptr<ASTConsumer> createPragmaConsumer(Preprocessor &preprocessor) {
  // Shared, because either of the two owners may be destroyed first.
  auto pragmas = std::make_shared<Pragmas>(preprocessor.getDiagnostics());
  preprocessor.AddPragmaHandler(new Handler(pragmas));
  return std::make_unique<Consumer>(std::move(pragmas));
}

} // namespace dspc
