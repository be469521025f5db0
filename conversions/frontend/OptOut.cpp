//===- OptOut.cpp - Functions and loops that are left to clang ------------===//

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

// Clang lets a plugin attach nothing of its own to a loop. So for its way
// through code generation, the mark is an alignment that no source can ask for.
static constexpr unsigned carrierShift = 13;
static_assert(1 << carrierShift > clang::CodeAlignAttr::MaximumAlignment);
static constexpr StringLiteral alignProperty = "llvm.loop.align";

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
  APSInt value(APInt(context.getIntWidth(context.IntTy), own << carrierShift));
  attrs.push_back(clang::CodeAlignAttr::CreateImplicit(
      context,
      clang::ConstantExpr::Create(
          context,
          clang::IntegerLiteral::Create(context, value, context.IntTy, at),
          clang::APValue(value)),
      at));
}

static bool lowerLoopMarks(Module &module) {
  // By the ID of each marked loop, its new one.
  DenseMap<MDNode *, MDNode *> marked;
  SmallSetVector<MDNode *, 2> carriers;
  for (Function &function : module)
    for (BasicBlock &block : function) {
      MDNode *id = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
      MDNode *carrier = id ? findOptionMDForLoopID(id, alignProperty) : nullptr;
      if (!carrier || carrier->getNumOperands() != 2 ||
          !mdconst::hasa<ConstantInt>(carrier->getOperand(1)) ||
          mdconst::extract<ConstantInt>(carrier->getOperand(1))
              ->getValue()
              .ult(1 << carrierShift))
        continue;
      carriers.insert(carrier);
      MDNode *&fresh = marked[id];
      bool isAligned = !mdconst::extract<ConstantInt>(carrier->getOperand(1))
                            ->equalsInt(1 << carrierShift);
      if (!fresh)
        fresh = makePostTransformationMetadata(
            id->getContext(), id,
            isAligned ? ArrayRef<StringRef>()
                      : ArrayRef<StringRef>(alignProperty),
            MDNode::get(id->getContext(),
                        MDString::get(id->getContext(), offLoopProperty)));
      block.getTerminator()->setMetadata(LLVMContext::MD_loop, fresh);
    }
  // In place, since the hints for after a transformation hold it too.
  for (MDNode *carrier : carriers) {
    auto *bytes = mdconst::extract<ConstantInt>(carrier->getOperand(1));
    carrier->replaceOperandWith(
        1, ConstantAsMetadata::get(ConstantInt::get(
               bytes->getType(), bytes->getZExtValue() >> carrierShift)));
  }
  return !carriers.empty();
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

static bool lowerFunctionMarks(Module &module) {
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

bool lowerOptOuts(Module &module) {
  bool changed = lowerLoopMarks(module);
  return lowerFunctionMarks(module) || changed;
}

} // namespace dspc
