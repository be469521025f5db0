//===- OptOut.cpp - Functions that are left to clang ----------------------===//

#include "conversions/frontend/OptOut.h"

#include "support/OptOut.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace dspc {

static constexpr StringLiteral annotation = "dspc.off";

namespace {

struct OptOutAttribute : clang::ParsedAttrInfo {
  OptOutAttribute() {
    static constexpr Spelling spellings[] = {
        {clang::ParsedAttr::AS_GNU, "dspc_off"},
        {clang::ParsedAttr::AS_C23, "dspc::off"},
        {clang::ParsedAttr::AS_CXX11, "dspc::off"}};
    Spellings = spellings;
  }

  bool diagAppertainsToDecl(clang::Sema &sema, const clang::ParsedAttr &attr,
                            const clang::Decl *decl) const override {
    if (isa<clang::FunctionDecl>(decl))
      return true;
    sema.Diag(attr.getLoc(), clang::diag::warn_attribute_wrong_decl_type)
        << attr << attr.isRegularKeywordAttribute() << clang::ExpectedFunction;
    return false;
  }

  AttrHandling
  handleDeclAttribute(clang::Sema &, clang::Decl *decl,
                      const clang::ParsedAttr &attr) const override {
    annotateOptOut(*cast<clang::FunctionDecl>(decl), attr.getLoc());
    return AttributeApplied;
  }
};

} // namespace

void registerOptOutAttribute() {
  static clang::ParsedAttrInfoRegistry::Add<OptOutAttribute> attribute(
      "dspc_off", "leave a function to clang");
}

void annotateOptOut(clang::FunctionDecl &function, clang::SourceLocation at) {
  function.addAttr(clang::AnnotateAttr::Create(function.getASTContext(),
                                               annotation, nullptr, 0, at));
}

/// The function that `entry` of llvm.global.annotations opts out, if any. An
/// entry is {value, text, file, line, arguments}.
static Function *optedOutFunction(Constant *entry) {
  StringRef text;
  if (entry->getNumOperands() < 2 ||
      !getConstantStringInfo(entry->getOperand(1), text) || text != annotation)
    return nullptr;
  return dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
}

bool lowerOptOutAnnotations(Module &module) {
  GlobalVariable *table = module.getNamedGlobal("llvm.global.annotations");
  auto *entries = table && table->hasInitializer()
                      ? dyn_cast<ConstantArray>(table->getInitializer())
                      : nullptr;
  if (!entries)
    return false;

  SmallVector<Constant *> kept;
  SetVector<GlobalObject *> released;
  for (Value *operand : entries->operand_values()) {
    auto *entry = cast<Constant>(operand);
    Function *function = optedOutFunction(entry);
    if (!function) {
      kept.push_back(entry);
      continue;
    }
    function->addFnAttr(offAttrName);
    for (Value *field : entry->operand_values())
      if (auto *global = dyn_cast<GlobalObject>(field->stripPointerCasts()))
        released.insert(global);
  }
  if (released.empty())
    return false;

  if (!kept.empty()) {
    auto *type = ArrayType::get(kept.front()->getType(), kept.size());
    table->replaceInitializer(ConstantArray::get(type, kept));
  } else {
    table->eraseFromParent();
  }
  for (GlobalObject *global : released) {
    // The old entries would still count as taking a function's address.
    global->removeDeadConstantUsers();
    if (isa<GlobalVariable>(global) && global->hasPrivateLinkage() &&
        global->use_empty())
      global->eraseFromParent();
  }
  return true;
}

} // namespace dspc
