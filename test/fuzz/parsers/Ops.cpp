//===- Ops.cpp - Fuzz the syntax and the verifiers of our dialects --------===//

#include "dialects/dsp/Dsp.h"
#include "dialects/spec/Spec.h"
#include "test/fuzz/parsers/Support.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

/// What is read must also be written.
void parse(StringRef input) {
  // Bytecode has no syntax of ours.
  if (input.starts_with("ML"))
    return;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context
      .loadDialect<affine::AffineDialect, arith::ArithDialect,
                   dspc::dsp::DspDialect, dspc::spec::SpecDialect,
                   func::FuncDialect, memref::MemRefDialect, scf::SCFDialect>();
  context.getDiagEngine().registerHandler([](Diagnostic &) {});
  if (auto module = parseSourceString<ModuleOp>(input.str(), &context))
    module->print(llvm::nulls());
}
