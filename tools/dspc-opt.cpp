//===- dspc-opt.cpp - Run single passes on textual IR ---------------------===//

#include "passes/recover/Nest.h"
#include "tools/Pipeline.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

static int fail(const Twine &message) {
  WithColor::error(errs(), "dspc-opt") << message << '\n';
  return EXIT_FAILURE;
}

static int recoverFile(StringRef input, StringRef output) {
  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIRFile(input, problem, context);
  if (!module) {
    problem.print(nullptr, errs());
    return EXIT_FAILURE;
  }
  if (verifyModule(*module, &errs()))
    return fail(input + " is not valid LLVM IR");

  LoopAnalysisManager lam;
  FunctionAnalysisManager fam;
  CGSCCAnalysisManager cam;
  ModuleAnalysisManager mam;
  PassBuilder builder;
  builder.registerLoopAnalyses(lam);
  builder.registerFunctionAnalyses(fam);
  builder.registerCGSCCAnalyses(cam);
  builder.registerModuleAnalyses(mam);
  builder.crossRegisterProxies(lam, fam, cam, mam);
  dspc::RecoverPass().run(*module, mam);
  if (verifyModule(*module, &errs()))
    return fail("--dspc-recover made invalid LLVM IR of " + input);

  if (Error error = writeToOutput(output, [&](raw_ostream &os) {
        os << *module;
        return Error::success();
      }))
    return fail(toString(std::move(error)));
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  cl::opt<bool> recover("dspc-recover",
                        cl::desc("Read LLVM IR, and copy each nest into a "
                                 "function with counted loops"));
  mlir::DialectRegistry registry;
  dspc::registerDialects(registry);
  dspc::registerPassesAndPipelines();
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "dspc's passes on textual IR\n", registry);
  if (recover)
    return recoverFile(input, output);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, input, output, registry));
}
