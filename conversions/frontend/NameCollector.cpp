//===- NameCollector.cpp - Source spellings for remarks -------------------===//
//
// Each name is filed under the location that clang's code generation gives to
// the IR: the keyword of a loop, the operator of an assignment or increment,
// and `getExprLoc` for a load or call. Where several share one, as `p[i]` and
// `p[i][j]` do, the outermost expression wins.
//
//===----------------------------------------------------------------------===//

#include "conversions/frontend/NameCollector.h"

#include "support/SourceNames.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclGroup.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace dspc {

static constexpr size_t maxLength = 60;

/// `text` on one line and cut to length; the rest of it is never read.
static std::string abbreviate(StringRef text) {
  std::string result;
  while (!text.empty()) {
    if (isWhitespace(text.front()) || text.starts_with("\\\n") ||
        text.starts_with("\\\r")) {
      if (!result.empty() && result.back() != ' ')
        result += ' ';
    } else {
      bool continuesCharacter = (text.front() & 0xC0) == 0x80;
      if (result.size() >= maxLength && !continuesCharacter)
        return result + "...";
      result += text.front();
    }
    text = text.drop_front();
  }
  return result;
}

/// Calls `visit` on `root` and all below it, parents first. Long expressions
/// make deep trees, so this does not recurse.
static void walk(const Stmt *root,
                 llvm::function_ref<void(const Stmt *)> visit) {
  SmallVector<const Stmt *> stack = {root};
  while (!stack.empty()) {
    const Stmt *stmt = stack.pop_back_val();
    if (!stmt)
      continue;
    visit(stmt);
    size_t size = stack.size();
    llvm::append_range(stack, stmt->children());
    if (const auto *captured = dyn_cast<CapturedStmt>(stmt))
      stack.push_back(captured->getCapturedStmt());
    std::reverse(stack.begin() + size, stack.end());
  }
}

static const VarDecl *asVariable(const Stmt *stmt) {
  const auto *reference = dyn_cast<DeclRefExpr>(stmt);
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

/// The lvalue that `stmt` assigns, increments or decrements; or null.
static const Expr *assignedLvalue(const Stmt *stmt) {
  if (const auto *op = dyn_cast<BinaryOperator>(stmt))
    return op->isAssignmentOp() ? op->getLHS()->IgnoreParens() : nullptr;
  if (const auto *op = dyn_cast<UnaryOperator>(stmt))
    if (op->isIncrementDecrementOp())
      return op->getSubExpr()->IgnoreParens();
  return nullptr;
}

/// Whether `stmt` is an lvalue that may stay in memory when locals do not.
static bool isMemory(const Stmt *stmt) {
  if (const auto *op = dyn_cast<UnaryOperator>(stmt))
    return op->getOpcode() == UO_Deref;
  if (const VarDecl *variable = asVariable(stmt))
    return variable->hasGlobalStorage();
  return isa<ArraySubscriptExpr, MemberExpr>(stmt);
}

/// Appends the variables that `stmt` changes, if it is an expression.
static void findStepped(const Stmt *stmt,
                        SmallVectorImpl<const VarDecl *> &stepped) {
  if (!isa_and_present<Expr>(stmt))
    return;
  walk(stmt, [&](const Stmt *part) {
    if (const Expr *lvalue = assignedLvalue(part))
      if (const VarDecl *variable = asVariable(lvalue))
        stepped.push_back(variable);
  });
}

/// The variable that counts a loop: one that the condition tests and that the
/// increment, the condition or a statement directly in the body steps. Failing
/// that, the first one that the increment steps.
static const VarDecl *findCounter(const Expr *condition, const Expr *increment,
                                  const Stmt *body) {
  SmallVector<const VarDecl *> stepped;
  findStepped(increment, stepped);
  const VarDecl *fallback = stepped.empty() ? nullptr : stepped.front();
  findStepped(condition, stepped);
  if (!fallback) {
    findStepped(body, stepped);
    if (const auto *block = dyn_cast<CompoundStmt>(body))
      for (const Stmt *stmt : block->body())
        findStepped(stmt, stepped);
  }

  llvm::SmallPtrSet<const VarDecl *, 4> tested;
  walk(condition, [&](const Stmt *part) { tested.insert(asVariable(part)); });
  for (const VarDecl *variable : stepped)
    if (tested.contains(variable))
      return variable;
  return fallback;
}

static const VarDecl *findCounter(const Stmt *stmt) {
  if (const auto *loop = dyn_cast<ForStmt>(stmt))
    return findCounter(loop->getCond(), loop->getInc(), loop->getBody());
  if (const auto *loop = dyn_cast<WhileStmt>(stmt))
    return findCounter(loop->getCond(), nullptr, loop->getBody());
  if (const auto *loop = dyn_cast<DoStmt>(stmt))
    return findCounter(loop->getCond(), nullptr, loop->getBody());
  return nullptr;
}

namespace {

class NameCollector : public ASTConsumer {
public:
  explicit NameCollector(SourceNames &names) : names(names) {}

  void Initialize(ASTContext &astContext) override { context = &astContext; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *decl : group)
      if (const auto *function = dyn_cast<FunctionDecl>(decl))
        if (function->doesThisDeclarationHaveABody())
          collect(function->getBody());
    return true;
  }

private:
  void collect(const Stmt *body);
  void nameCrowdedMacros(const Stmt *body);
  CharSourceRange macroUseAround(SourceLocation at) const;
  void addSpelling(SourceLocation at, const Expr *expr);
  void add(SourceLocation at, StringRef text);

  SourceNames &names;
  ASTContext *context = nullptr;
};

} // namespace

/// A macro that holds a loop and also a call or another loop can only be named
/// as a whole.
void NameCollector::nameCrowdedMacros(const Stmt *body) {
  const SourceManager &sources = context->getSourceManager();
  llvm::DenseMap<SourceLocation, const Stmt *> firstIn;
  walk(body, [&](const Stmt *stmt) {
    if (!isa<CallExpr>(stmt) && !findCounter(stmt))
      return;
    SourceLocation at = stmt->getBeginLoc();
    if (macroUseAround(at).isInvalid())
      return;
    auto [first, isNew] = firstIn.try_emplace(sources.getFileLoc(at), stmt);
    if (!isNew && !(isa<CallExpr>(stmt) && isa<CallExpr>(first->second)))
      add(at, Lexer::getSourceText(macroUseAround(at), sources,
                                   context->getLangOpts()));
  });
}

void NameCollector::collect(const Stmt *body) {
  nameCrowdedMacros(body);
  walk(body, [&](const Stmt *stmt) {
    const auto *expr = dyn_cast<Expr>(stmt);
    if (const auto *call = dyn_cast<CallExpr>(stmt)) {
      const FunctionDecl *callee = call->getDirectCallee();
      if (callee && callee->getIdentifier())
        add(call->getExprLoc(), callee->getName());
      else
        addSpelling(call->getExprLoc(), call->getCallee());
    } else if (const Expr *lvalue = assignedLvalue(stmt)) {
      if (isMemory(lvalue))
        addSpelling(expr->getExprLoc(), lvalue);
    } else if (isMemory(stmt)) {
      addSpelling(expr->getExprLoc(), expr);
    }
  });
  // Counters come last: a macro may hold a whole loop, and its accesses must
  // not be named after the counter.
  walk(body, [&](const Stmt *stmt) {
    if (const VarDecl *counter = findCounter(stmt))
      add(stmt->getBeginLoc(), counter->getName());
  });
}

/// The use of the macro whose definition holds the token `at`. Invalid if the
/// token is written out in the file, even if as the argument of a macro.
CharSourceRange NameCollector::macroUseAround(SourceLocation at) const {
  const SourceManager &sources = context->getSourceManager();
  CharSourceRange use;
  while (at.isMacroID()) {
    if (sources.isMacroArgExpansion(at)) {
      at = sources.getImmediateSpellingLoc(at);
    } else {
      use = sources.getImmediateExpansionRange(at);
      at = use.getBegin();
    }
  }
  return use;
}

void NameCollector::addSpelling(SourceLocation at, const Expr *expr) {
  const SourceManager &sources = context->getSourceManager();
  const LangOptions &language = context->getLangOpts();
  CharSourceRange range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(expr->getSourceRange()), sources,
      language);
  // All that a macro's definition holds shares the location of its use, so only
  // text that includes the use is right for every part of it.
  CharSourceRange use = macroUseAround(at);
  if (use.isValid() && (range.isInvalid() || use.getBegin() < range.getBegin()))
    range = use;
  if (range.isInvalid())
    range = sources.getExpansionRange(expr->getSourceRange());
  add(at, Lexer::getSourceText(range, sources, language));
}

void NameCollector::add(SourceLocation at, StringRef text) {
  const SourceManager &sources = context->getSourceManager();
  PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(at));
  if (place.isValid() && !text.empty())
    names.add(place.getFilename(), place.getLine(), place.getColumn(),
              abbreviate(text));
}

std::unique_ptr<ASTConsumer> createNameCollector(SourceNames &names) {
  return std::make_unique<NameCollector>(names);
}

} // namespace dspc
