//===- FlowMarkers.cpp - Put flow facts and their markers into the tree ---===//
//
//   _Pragma("loopbound min 1 max 9")     marker("L.entry");
//   while (x) body;                  =>  while (x) { marker("L.body"); body; }
//
//===----------------------------------------------------------------------===//

#include "conversions/frontend/FlowPragmas.h"
#include "conversions/frontend/Statements.h"
#include "support/Facts.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace clang;
using namespace dspc;
namespace json = llvm::json;

static Stmt *&bodyOf(Stmt &loop) {
  // It is the first child of a `do`, and the last of any other loop.
  Stmt **body = &*loop.child_begin();
  if (!isa<DoStmt>(loop))
    for (Stmt *&child : loop.children())
      body = &child;
  return *body;
}

/// Null for `for (;;)`.
static Expr *conditionOf(Stmt &loop) {
  return llvm::TypeSwitch<Stmt *, Expr *>(&loop)
      .Case<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(
          [](auto *each) { return each->getCond(); });
}

namespace {
class Consumer : public ASTConsumer {
public:
  explicit Consumer(CompilerInstance &compiler) : compiler(compiler) {
    readFlowPragmas(compiler.getPreprocessor(), pending);
  }

  void Initialize(ASTContext &astContext) override { context = &astContext; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group) {
      auto *function = dyn_cast<FunctionDecl>(decl);
      if (decl->isImplicit() || !nextIsBefore(decl->getEndLoc()))
        continue;
      Stmt *body = function && function->doesThisDeclarationHaveABody()
                       ? function->getBody()
                       : nullptr;
      while (nextIsBefore(body ? body->getBeginLoc() : decl->getEndLoc()))
        if (function && pending->front().kind == FlowPragma::EntryPoint)
          markEntryPoint(*function);
        else
          takeUnplaced();
      if (body) {
        size_t first = facts.size();
        placeInside(body);
        function->setBody(body);
        for (json::Object &fact : llvm::drop_begin(facts, first))
          if (fact.getString("kind") == "restriction")
            tie(fact, *function);
      }
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext &) override {
    while (!pending->empty())
      takeUnplaced();
    for (json::Object &fact : facts) {
      auto *carrier = VarDecl::Create(
          *context, context->getTranslationUnitDecl(), {}, {},
          &context->Idents.get(
              llvm::formatv("{0}{1}", factPrefix, json::Value(std::move(fact)))
                  .str()),
          context->IntTy, nullptr, SC_None);
      carrier->setImplicit();
      carrier->setInit(IntegerLiteral::Create(*context, llvm::APInt(32, 0),
                                              context->IntTy, {}));
      carrier->addAttr(NoDebugAttr::CreateImplicit(*context));
      keepName(*carrier);
      compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(carrier));
    }
  }

private:
  bool nextIsBefore(SourceLocation at) const {
    return !pending->empty() && at.isValid() &&
           context->getSourceManager().isBeforeInTranslationUnit(
               pending->front().at, at);
  }

  FlowPragma take() {
    FlowPragma pragma = std::move(pending->front());
    pending->pop_front();
    return pragma;
  }

  /// Only a restriction may stand anywhere.
  void takeUnplaced() {
    FlowPragma pragma = take();
    if (pragma.kind == FlowPragma::Restriction)
      return facts.push_back(std::move(pragma.fact));
    static constexpr const char *places[] = {
        "'loopbound' must come right before a for, while or do loop",
        "'marker' must come right before a statement", "",
        "'entrypoint' must stand in the declaration of a function"};
    DiagnosticsEngine &diags = compiler.getDiagnostics();
    // A statement with an error in it is missing from the tree.
    if (diags.getNumErrors() != errors)
      return;
    diags.Report(pragma.at, diags.getCustomDiagID(DiagnosticsEngine::Error,
                                                  "the pragma %0"))
        << places[pragma.kind];
    ++errors;
  }

  /// Other files may have functions of the same name, so a note will say which.
  void tie(json::Object &fact, const FunctionDecl &function) const {
    const auto *label = function.getAttr<AsmLabelAttr>();
    fact["function"] =
        label ? json::fixUTF8(label->getLabel()) : function.getNameAsString();
    fact["home"] =
        llvm::formatv(
            "home.{0:x-}",
            llvm::xxh3_64bits(
                llvm::formatv("{0}", json::Value(json::Object(fact))).str()))
            .str();
  }

  /// Its cycles are measured and bounded by its symbol.
  void markEntryPoint(FunctionDecl &function) {
    json::Object &fact = facts.emplace_back(take().fact);
    fact["name"] = function.getNameAsString();
    tie(fact, function);
    function.dropAttr<AlwaysInlineAttr>();
    function.addAttr(NoInlineAttr::CreateImplicit(*context));
    function.addAttr(UsedAttr::CreateImplicit(*context));
    function.addAttr(RetainAttr::CreateImplicit(*context));
  }

  /// C++ would mangle it.
  void keepName(NamedDecl &decl) {
    decl.addAttr(AsmLabelAttr::CreateImplicit(*context, decl.getName()));
  }

  Expr *marker(const Twine &name, SourceLocation at) {
    QualType type = context->getFunctionType(context->VoidTy, {}, {});
    auto *callee = FunctionDecl::Create(
        *context, context->getTranslationUnitDecl(), {}, {},
        &context->Idents.get((markerPrefix + name).str()), type, nullptr,
        SC_Extern);
    callee->setImplicit();
    callee->addAttr(NoThrowAttr::CreateImplicit(*context));
    callee->addAttr(NoDebugAttr::CreateImplicit(*context));
    keepName(*callee);
    auto *reference = DeclRefExpr::Create(*context, {}, {}, callee, false, at,
                                          type, VK_PRValue);
    auto *pointer = ImplicitCastExpr::Create(
        *context, context->getPointerType(type), CK_FunctionToPointerDecay,
        reference, nullptr, VK_PRValue, FPOptionsOverride());
    return CallExpr::Create(*context, pointer, {}, context->VoidTy, VK_PRValue,
                            at, FPOptionsOverride());
  }

  void prepend(SmallVector<Stmt *> markers, Stmt *&slot) {
    markers.push_back(slot);
    slot = CompoundStmt::Create(*context, markers, FPOptionsOverride(),
                                slot->getBeginLoc(), slot->getEndLoc());
  }

  /// Whether only a jump in its body can end `loop`.
  bool isEndless(Stmt &loop) const {
    const Expr *condition = conditionOf(loop);
    bool holds = false;
    return !condition ||
           (!condition->isValueDependent() &&
            condition->EvaluateAsBooleanCondition(holds, *context) && holds);
  }

  /// TACLeBench's marker on a loop counts the tests of its condition.
  void markCondition(Stmt &loop, Expr *marker) {
    Expr *condition = conditionOf(loop);
    if (!condition)
      return prepend({marker}, bodyOf(loop));
    *llvm::find(loop.children(), condition) = BinaryOperator::Create(
        *context, marker, condition, BO_Comma, condition->getType(),
        condition->getValueKind(), OK_Ordinary, condition->getExprLoc(),
        FPOptionsOverride());
  }

  /// Returns the marker that goes in front of `loop`.
  Stmt *boundLoop(Stmt &loop, FlowPragma pragma) {
    // Two loops that still get one name have the same bounds, which then hold
    // for their sum.
    std::string name = llvm::formatv(
        "loop.{0:x-}",
        llvm::xxh3_64bits(llvm::formatv("{0} {1}", facts.size(),
                                        json::Value(json::Object(pragma.fact)))
                              .str()));
    pragma.fact["entry"] = name + ".entry";
    pragma.fact["body"] = name + ".body";
    facts.push_back(std::move(pragma.fact));
    prepend({marker(name + ".body", pragma.at)}, bodyOf(loop));
    return marker(name + ".entry", pragma.at);
  }

  /// The markers for the pragmas up to `at`, where `loop` starts if it is set.
  SmallVector<Stmt *> markersBefore(SourceLocation at, Stmt *loop) {
    SmallVector<Stmt *> markers;
    SmallVector<FlowPragma, 1> bounds;
    SmallVector<Expr *, 1> tests;
    while (nextIsBefore(at)) {
      FlowPragma::Kind kind = pending->front().kind;
      if (kind == FlowPragma::LoopBound && loop) {
        json::Object &fact = bounds.emplace_back(take()).fact;
        // Its test is in its body, and runs once more than the rest.
        if (isEndless(*loop)) {
          fact["max"] = *fact.getInteger("max") + 1;
          fact["endless"] = true;
        }
      } else if (kind == FlowPragma::Marker) {
        SourceLocation place = pending->front().at;
        Expr *call =
            marker(*facts.emplace_back(take().fact).getString("name"), place);
        if (loop)
          tests.push_back(call);
        else
          markers.push_back(call);
      } else {
        takeUnplaced();
      }
    }
    // The body is searched as the source has it.
    if (loop)
      placeInside(loop);
    for (Expr *test : tests)
      markCondition(*loop, test);
    for (FlowPragma &bound : bounds)
      markers.push_back(boundLoop(*loop, std::move(bound)));
    return markers;
  }

  /// Returns the markers that go in front of the statement in `slot`.
  SmallVector<Stmt *> placeAt(Stmt *&slot) {
    Stmt *&inner = skipLabels(slot);
    Stmt *loop = asLoop(inner);
    SmallVector<Stmt *> markers =
        markersBefore(loop ? loop->getBeginLoc() : inner->getBeginLoc(), loop);
    if (!loop)
      placeInside(inner);
    // A jump to a label passes them too, unless a block would end a variable's
    // life.
    if (&inner == &slot || markers.empty() || isa<DeclStmt>(inner))
      return markers;
    prepend(markers, inner);
    return {};
  }

  void placeInBlock(Stmt *&slot, bool givesValue) {
    auto *block = cast<CompoundStmt>(slot);
    SmallVector<Stmt *> statements;
    for (Stmt *&child : block->body()) {
      llvm::append_range(statements, placeAt(child));
      statements.push_back(child);
    }
    if (!givesValue)
      llvm::append_range(statements,
                         markersBefore(block->getRBracLoc(), nullptr));
    if (statements.size() != block->size())
      slot = CompoundStmt::Create(*context, statements,
                                  block->getStoredFPFeaturesOrDefault(),
                                  block->getLBracLoc(), block->getRBracLoc());
  }

  /// Whether `child` stands in `parent` as a statement, and not as a condition.
  static bool isBranchOrBody(const Stmt &parent, const Stmt *child) {
    if (const auto *branch = dyn_cast<IfStmt>(&parent))
      return child == branch->getThen() || child == branch->getElse();
    if (const auto *loop = dyn_cast<DoStmt>(&parent))
      return child == loop->getBody();
    const Stmt *last = nullptr;
    for (const Stmt *each : parent.children())
      last = each;
    return isa<ForStmt, WhileStmt, CXXForRangeStmt, AttributedStmt>(parent) &&
           child == last;
  }

  /// Applies or rejects every pragma up to the end of the statement in `slot`.
  void placeInside(Stmt *&slot, bool givesValue = false) {
    if (!nextIsBefore(slot->getEndLoc()))
      return;
    if (isa<CompoundStmt>(slot))
      placeInBlock(slot, givesValue);
    else
      for (Stmt *&child : slot->children()) {
        if (!child)
          continue;
        if (auto *branch = dyn_cast<IfStmt>(slot);
            branch && child == branch->getElse())
          while (nextIsBefore(branch->getElseLoc()))
            takeUnplaced();
        if (!isBranchOrBody(*slot, child)) {
          while (nextIsBefore(child->getBeginLoc()))
            takeUnplaced();
          placeInside(child, isa<StmtExpr>(slot));
        } else if (SmallVector<Stmt *> markers = placeAt(child);
                   !markers.empty()) {
          prepend(markers, child);
        }
      }
    while (nextIsBefore(slot->getEndLoc()))
      takeUnplaced();
  }

  CompilerInstance &compiler;
  /// Shared, because either of its owners may be destroyed first.
  std::shared_ptr<FlowPragmas> pending = std::make_shared<FlowPragmas>();
  ASTContext *context = nullptr;
  std::vector<json::Object> facts;
  unsigned errors = 0;
};
} // namespace

std::unique_ptr<ASTConsumer>
dspc::createFlowConsumer(CompilerInstance &compiler) {
  return std::make_unique<Consumer>(compiler);
}
