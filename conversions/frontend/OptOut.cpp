//===- OptOut.cpp - Functions and loops that are left to clang ------------===//

#include "conversions/frontend/OptOut.h"

#include "support/OptOut.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

using namespace llvm;

namespace dspc {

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
                                               offAnnotation, nullptr, 0, at));
}

static_assert(1 << offCarrierShift > clang::CodeAlignAttr::MaximumAlignment);

void addOptOut(SmallVectorImpl<const clang::Attr *> &attrs,
               clang::ASTContext &context, clang::SourceLocation at) {
  uint64_t own = 1;
  erase_if(attrs, [&](const clang::Attr *attr) {
    const auto *align = dyn_cast<clang::CodeAlignAttr>(attr);
    if (const auto *bytes = dyn_cast_if_present<clang::ConstantExpr>(
            align ? align->getAlignment() : nullptr))
      own = bytes->getResultAsAPSInt().getZExtValue();
    return align != nullptr;
  });
  APSInt value(
      APInt(context.getIntWidth(context.IntTy), own << offCarrierShift));
  attrs.push_back(clang::CodeAlignAttr::CreateImplicit(
      context,
      clang::ConstantExpr::Create(
          context,
          clang::IntegerLiteral::Create(context, value, context.IntTy, at),
          clang::APValue(value)),
      at));
}

} // namespace dspc
