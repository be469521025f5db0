//===- Passes.td - Into structured IR -------------------------------------===//

include "mlir/Pass/PassBase.td"

def RaiseControlFlowPass : Pass<"dspc-raise-control-flow", "::mlir::ModuleOp"> {
  let summary = "Turn the blocks of each nest into scf loops and branches";
  let description = [{
    Needs loops as `dspc-recover` leaves them: a counter from 0 in steps of 1,
    tested in a header that holds nothing else. Those become `scf.for`; any
    other loop becomes `scf.while`, and one without an exit is an error. Only `spec.nest` functions are changed.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"];
}

def RaiseArithmeticPass : Pass<"dspc-raise-arithmetic", "::mlir::ModuleOp"> {
  let summary = "Restate the llvm arithmetic of each nest in arith";
  let description = [{
    One op becomes one op, with its overflow and fast-math flags. Intrinsics
    that arith lacks, `llvm.intr.fmuladd` among them, stay as they are. Calls of
    `dspc.expect` and, in any function, of `dspc.bounds` become `spec` ops,
    and so does `llvm.arithmetic.fence`.
  }];
  let dependentDialects = [
    "::dspc::spec::SpecDialect", "::mlir::arith::ArithDialect"];
}
