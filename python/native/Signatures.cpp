//===- Signatures.cpp - A clang plugin that describes a file's exports ----===//
//
// It appends one line of JSON for each file to the path in its argument. Types
// are written as NumPy spells them. Debug info would not do: it lacks the
// bounds of array parameters.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Support/JSON.h"

using namespace clang;
namespace json = llvm::json;

namespace {
class Describer {
public:
  explicit Describer(const ASTContext &context) : context(context) {}

  json::Object describe(const FunctionDecl &function) const {
    json::Array parameters;
    for (const ParmVarDecl *parameter : function.parameters())
      parameters.push_back(
          describe(parameter->getName(), parameter->getOriginalType()));
    const auto *type = function.getType()->castAs<FunctionType>();
    StringRef obstacle = function.isVariadic() ? "it is variadic"
                         : any_of(function.parameters(),
                                  std::mem_fn(&ParmVarDecl::isKNRPromoted))
                             ? "it has an old-style definition"
                         : type->getCallConv() != CC_C
                             ? "it has its own calling convention"
                             : "";
    return json::Object{{"name", json::fixUTF8(function.getName())},
                        {"symbol", symbolOf(function)},
                        {"parameters", std::move(parameters)},
                        {"result", describe("", function.getReturnType())},
                        {"obstacle", obstacle}};
  }

  json::Object describe(const VarDecl &variable) const {
    return json::Object{{"name", json::fixUTF8(variable.getName())},
                        {"symbol", symbolOf(variable)},
                        {"dtype", dtypeOf(variable.getType())},
                        {"writable", !variable.getType().isConstant(context)}};
  }

private:
  static std::string symbolOf(const NamedDecl &decl) {
    const auto *label = decl.getAttr<AsmLabelAttr>();
    return json::fixUTF8(label ? label->getLabel() : decl.getName());
  }

  /// A number, the name of a parameter, or null for anything else.
  static json::Value extentOf(const ArrayType &array) {
    if (const auto *fixed = dyn_cast<ConstantArrayType>(&array))
      return fixed->getZExtSize();
    if (const auto *varying = dyn_cast<VariableArrayType>(&array);
        varying && varying->getSizeExpr())
      if (const auto *use = dyn_cast<DeclRefExpr>(
              varying->getSizeExpr()->IgnoreParenImpCasts());
          use && isa<ParmVarDecl>(use->getDecl()))
        return json::fixUTF8(use->getDecl()->getName());
    return nullptr;
  }

  json::Object describe(StringRef name, QualType type) const {
    std::string text;
    llvm::raw_string_ostream os(text);
    type.print(os, context.getPrintingPolicy(), name);
    bool isPointer = type->isPointerType() || type->isArrayType() ||
                     type->isFunctionType(),
         isVoid = type->isVoidType();
    json::Array shape;
    if (type->isPointerType()) {
      type = type->getPointeeType();
      if (type->isArrayType())
        shape.push_back(nullptr);
    }
    while (const ArrayType *array = context.getAsArrayType(type)) {
      shape.push_back(extentOf(*array));
      type = array->getElementType();
    }
    bool hasSize = !type->isIncompleteType() && !type->isFunctionType();
    return json::Object{
        {"name", json::fixUTF8(name)},
        {"declaration", json::fixUTF8(text)},
        {"pointer", isPointer},
        {"void", isVoid},
        {"dtype", dtypeOf(type)},
        {"shape", std::move(shape)},
        {"writable", isPointer && !type.isConstQualified()},
        {"alignment",
         hasSize ? context.getTypeAlignInChars(type).getQuantity() : 1}};
  }

  /// Bit-fields, and members that NumPy has no type for, count as padding.
  json::Value dtypeOf(const RecordDecl &record) const {
    const ASTRecordLayout &layout = context.getASTRecordLayout(&record);
    json::Array fields;
    for (const FieldDecl *field : record.fields())
      if (json::Value dtype = dtypeOf(field->getType());
          !field->isBitField() && field->getIdentifier() && !dtype.getAsNull())
        fields.push_back(json::Object{
            {"name", json::fixUTF8(field->getName())},
            {"dtype", std::move(dtype)},
            {"offset", layout.getFieldOffset(field->getFieldIndex()) / 8}});
    return json::Object{{"fields", std::move(fields)},
                        {"size", layout.getSize().getQuantity()}};
  }

  /// Null if there is none.
  json::Value dtypeOf(QualType type) const {
    if (type->isIncompleteType() || !type->isObjectType() ||
        !type->isConstantSizeType())
      return nullptr;
    if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
      json::Value element = dtypeOf(array->getElementType());
      if (element.getAsNull())
        return nullptr;
      return json::Array{std::move(element), array->getZExtSize()};
    }
    if (const RecordDecl *record = type->getAsRecordDecl())
      return dtypeOf(*record->getDefinition());
    auto isFloat = [&](QualType some) {
      return llvm::is_contained({context.Float16Ty, context.FloatTy,
                                 context.DoubleTy, context.LongDoubleTy},
                                some->getCanonicalTypeUnqualified());
    };
    int64_t size = context.getTypeSizeInChars(type).getQuantity();
    const auto *complex = type->getAs<ComplexType>();
    StringRef kind =
        isFloat(type) ? "f"
        : complex ? (isFloat(complex->getElementType()) && size > 4 ? "c" : "")
        : size > 8 || type->isBitIntType()           ? ""
        : type->isBooleanType()                      ? "b"
        : type->isSignedIntegerOrEnumerationType()   ? "i"
        : type->isUnsignedIntegerOrEnumerationType() ? "u"
        : type->isPointerType()                      ? "u"
                                                     : "";
    if (kind.empty())
      return nullptr;
    return kind.str() + std::to_string(size);
  }

  const ASTContext &context;
};

class Consumer : public ASTConsumer {
public:
  explicit Consumer(std::string path) : path(std::move(path)) {}

  void HandleTranslationUnit(ASTContext &context) override {
    DiagnosticsEngine &diags = context.getDiagnostics();
    if (diags.hasErrorOccurred())
      return;
    Describer describer(context);
    json::Array functions, variables;
    for (const Decl *decl : context.getTranslationUnitDecl()->decls()) {
      const auto *named = dyn_cast<NamedDecl>(decl);
      if (!named || !named->getIdentifier() || !named->isExternallyVisible() ||
          named->getVisibility() == HiddenVisibility)
        continue;
      if (const auto *function = dyn_cast<FunctionDecl>(decl);
          function && function->doesThisDeclarationHaveABody() &&
          context.GetGVALinkageForFunction(function) == GVA_StrongExternal)
        functions.push_back(describer.describe(*function));
      if (const auto *variable = dyn_cast<VarDecl>(decl);
          variable && variable->getTLSKind() == VarDecl::TLS_None &&
          variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly)
        variables.push_back(describer.describe(*variable));
    }
    std::error_code problem;
    llvm::raw_fd_ostream os(path, problem, llvm::sys::fs::OF_Append);
    if (problem)
      diags.Report(diags.getCustomDiagID(DiagnosticsEngine::Error,
                                         "cannot write '%0': %1"))
          << path << problem.message();
    else
      os << json::Value(json::Object{{"functions", std::move(functions)},
                                     {"variables", std::move(variables)}})
         << '\n';
  }

private:
  std::string path;
};

class Plugin : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &arguments) override {
    if (!arguments.empty())
      path = arguments.back();
    return !arguments.empty();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<Consumer>(path);
  }

  std::string path;
};
} // namespace

static const FrontendPluginRegistry::Add<Plugin>
    plugin("signatures", "Describe the functions and variables of a C file");
