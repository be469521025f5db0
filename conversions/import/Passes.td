//===- Passes.td - Into structured IR -------------------------------------===//

include "mlir/Pass/PassBase.td"

def CopyNestsPass : Pass<"dspc-copy-nests", "::mlir::ModuleOp"> {
  let summary = "Copy each nest of upstream's loops into a `spec.nest` function";
  let description = [{
    Takes `affine` and `scf` loops, and `linalg` ops on buffers, around `memref`
    accesses, `arith` and `math`. The copy has the form that a nest of C has after
    its import: loops from 0 in steps of 1, over pointers. A step or an innermost
    stride that is not constant becomes a `spec.candidate`. The op itself runs if
    the copy returns `false`. If a nest holds anything else, a remark says so, and
    the loops inside it are tried.

    The copies are tuned for the module's `spec.target`, or else its
    `dsp.machine`, or else for `cpu`.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", "\"native\"",
           "A processor of the host's kind, as for -march">];
  let dependentDialects = [
    "::dspc::spec::SpecDialect", "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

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
    `dspc.expect`, `dspc.candidate` and, in any function, of `dspc.bounds` become `spec` ops,
    and so does `llvm.arithmetic.fence`.
  }];
  let dependentDialects = [
    "::dspc::spec::SpecDialect", "::mlir::arith::ArithDialect"];
}
