//===- Passes.td - Down to the llvm dialect -------------------------------===//

include "mlir/Pass/PassBase.td"

def LowerAffinePass : Pass<"dspc-lower-affine", "::mlir::ModuleOp"> {
  let summary = "Turn affine loops into scf, with their early exits";
  let description = [{
    Upstream's lowering, except that a `spec.alive` loop becomes an `scf.while`
    that stops when no lane is alive. Also lowers `spec.sqrt` and `spec.fence`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"];
}

def LowerViewsPass : Pass<"dspc-lower-views", "::mlir::ModuleOp"> {
  let summary = "Turn views, their tests and their accesses into pointer code";
  let description = [{
    Needs `dspc-lower-affine` first. Accesses get their view's alignment, and alias
    scopes that tell LLVM what the guard has established. Addresses get no
    `inbounds` or `nuw`: an offset may be negative, and a masked vector may
    start outside its array.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"];
}

def LowerVersionsPass : Pass<"dspc-lower-versions", "::mlir::ModuleOp"> {
  let summary = "Move specialized code into functions, behind its guard";
  let description = [{
    Needs `dspc-lower-views` first. The size test stays in line; the rest of
    the region becomes a function that is never inlined, so that its stack
    frame costs small problems nothing, and its alias scopes cover one call.

    A `spec.nest` function without a version, or that could reach a
    `spec.expect`, just returns `false`. So does one
    whose versions all fail before anything is written: the caller's loops are
    the original, down to the instruction.
  }];
  let options = [
    Option<"race", "race", "bool", "false",
           "Make each `spec.race` a call of `dspc.race`, and do not drop it">,
    Option<"profile", "profile", "bool", "false",
           "Have each guard report its tests, and ask which form is to run">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"];
}

def LowerThreadsPass : Pass<"dspc-lower-threads", "::mlir::ModuleOp"> {
  let summary = "Hand the iterations of `spec.threads` loops to the OpenMP runtime";
  let description = [{
    Needs `dspc-lower-views` first. Each such loop becomes a function over a
    range of its iterations. Where it stood, code estimates its work from the
    bounds: a small loop is called directly, and the runtime hands out ranges of
    a large one. Buffers that live inside the loop move with it.
  }];
  let options = [
    Option<"force", "force", "bool", "false", "Use threads for any size">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def LowerDspPass : Pass<"dspc-lower-dsp", "::mlir::ModuleOp"> {
  let summary = "Turn regions, transfers and banks into calls and addresses";
  let description = [{
    Needs `dsp-transfer` and `dsp-assign-banks` first. Each `dsp.spmd` becomes a
    function for the runtime to fork. The module gets its machine's data layout,
    and records that tell the link which parts of the banks are taken.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::DLTIDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def LowerToLlvmPass : Pass<"dspc-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert what remains to the llvm dialect";
  let description = [{
    Upstream's conversions, with `index` as wide as a pointer and with no
    folding. They take `linalg` on buffers, `math`, `index` and `vector` too.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"];
}

def MergeMappingPass : Pass<"dspc-merge-mapping", "::mlir::ModuleOp"> {
  let summary = "Make the lowered mapping a part of its program";
  let description = [{
    `dspc --emit=mapped` writes the mapping as a module inside the program's.
    Once that is lowered, its functions take the place of their declarations.
  }];
}
