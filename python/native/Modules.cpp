//===- Modules.cpp - Parse, transform and list MLIR -----------------------===//

#include "passes/pipeline/Resume.h"
#include "python/native/Queries.h"
#include "python/native/Session.h"
#include "support/Remarks.h"

#include "mlir/IR/AsmState.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
namespace json = llvm::json;

namespace dspc::python {

static std::string printed(function_ref<void(raw_ostream &)> print) {
  std::string text;
  llvm::raw_string_ostream os(text);
  print(os);
  return json::fixUTF8(text);
}

json::Value describe(Location location) {
  json::Object fields{{"spelling", json::fixUTF8(spellingOf(location))}};
  if (auto place = location->findInstanceOf<FileLineColLoc>()) {
    fields["file"] = json::fixUTF8(place.getFilename());
    fields["line"] = place.getLine();
    fields["column"] = place.getColumn();
  }
  return fields;
}

static json::Value describe(Diagnostic &diagnostic) {
  // In the order of `DiagnosticSeverity`.
  constexpr StringLiteral severities[] = {"note", "warning", "error", "remark"};
  return json::Object{
      {"severity", severities[static_cast<int>(diagnostic.getSeverity())]},
      {"message", json::fixUTF8(diagnostic.str())},
      {"location", describe(diagnostic.getLocation())},
      {"missed", false}};
}

Session::Session(StringRef text) {
  DialectRegistry registry;
  registerInputDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    diagnostics.push_back(describe(diagnostic));
    for (Diagnostic &note : diagnostic.getNotes())
      diagnostics.push_back(describe(note));
  });
  listenToRemarks(context, [this](const Remark &remark) {
    diagnostics.push_back(
        json::Object{{"severity", "remark"},
                     {"message", json::fixUTF8(remark.message())},
                     {"location", describe(remark.location)},
                     {"missed", remark.isMissed}});
  });
  module = parseSourceString<ModuleOp>(text, &context, "<mlir>");
}

static OpPrintingFlags readable() {
  return OpPrintingFlags().printNameLocAsPrefix();
}

static json::Object snapshot(ModuleOp module) {
  auto print = [&](OpPrintingFlags flags) {
    return printed([&](raw_ostream &os) { module.print(os, flags); });
  };
  return json::Object{{"text", print(readable())},
                      {"located", print(readable().enableDebugInfo())}};
}

namespace {
/// Keeps the module after each pass that runs on the whole of it.
struct StepRecorder : PassInstrumentation {
  StepRecorder(Session &session, json::Array &steps)
      : session(session), steps(steps) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    if (op != *session.module || pass->getArgument().starts_with("dspc-to-"))
      return;
    json::Object step = snapshot(*session.module);
    step["pass"] = !pass->getArgument().empty()
                       ? pass->getArgument().str()
                       : printed([&](raw_ostream &os) {
                           pass->printAsTextualPipeline(os);
                         });
    step["diagnostics"] = session.diagnostics.size();
    steps.push_back(std::move(step));
  }

  Session &session;
  json::Array &steps;
};

class Lister {
public:
  explicit Lister(Operation *root) : state(root, readable()) {}

  json::Value list(Operation &op) {
    json::Array operands, regions;
    json::Object attributes;
    for (Value operand : op.getOperands())
      operands.push_back(numberOf(operand));
    for (NamedAttribute attribute : op.getAttrDictionary())
      attributes[json::fixUTF8(attribute.getName())] =
          textOf(attribute.getValue());
    for (Region &region : op.getRegions()) {
      json::Array blocks;
      for (Block &block : region) {
        json::Array ops;
        for (Operation &inner : block)
          ops.push_back(list(inner));
        blocks.push_back(json::Object{{"arguments", list(block.getArguments())},
                                      {"operations", std::move(ops)}});
      }
      regions.push_back(std::move(blocks));
    }
    return json::Object{
        {"name", json::fixUTF8(op.getName().getStringRef())},
        {"text", printed([&](raw_ostream &os) { op.print(os, state); })},
        {"operands", std::move(operands)},
        {"results", list(op.getResults())},
        {"attributes", std::move(attributes)},
        {"location", describe(op.getLoc())},
        {"regions", std::move(regions)}};
  }

private:
  template <typename Printable> static std::string textOf(Printable thing) {
    return printed([&](raw_ostream &os) { thing.print(os); });
  }

  unsigned numberOf(Value value) {
    return numbers.try_emplace(value, numbers.size()).first->second;
  }

  json::Array list(ValueRange values) {
    json::Array result;
    for (Value value : values)
      result.push_back(json::Object{{"number", numberOf(value)},
                                    {"name", printed([&](raw_ostream &os) {
                                       value.printAsOperand(os, state);
                                     })},
                                    {"type", textOf(value.getType())}});
    return result;
  }

  AsmState state;
  DenseMap<Value, unsigned> numbers;
};
} // namespace

Answer runPasses(const std::string &text, const std::string &pipeline,
                 bool hasSteps) {
  registerPasses();
  registerAllPasses();
  Session session(text);
  PassManager passes(&session.context, ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  std::string problem;
  llvm::raw_string_ostream problems(problem);
  if (FailureOr<OpPassManager> parsed =
          parsePassPipeline("builtin.module(" + pipeline + ")", problems);
      succeeded(parsed))
    static_cast<OpPassManager &>(passes) = std::move(*parsed);
  else
    return llvm::createStringError(problem);

  json::Array steps;
  if (hasSteps)
    passes.addInstrumentation(std::make_unique<StepRecorder>(session, steps));
  json::Object answer;
  if (session.module && succeeded(passes.run(*session.module)))
    answer["module"] = snapshot(*session.module);
  answer["steps"] = std::move(steps);
  answer["diagnostics"] = std::move(session.diagnostics);
  return answer;
}

Answer operations(const std::string &text) {
  Session session(text);
  if (!session.module)
    return llvm::createStringError("the module does not parse");
  Operation *root = *session.module;
  return Lister(root).list(*root);
}

} // namespace dspc::python
