//===- Passes.td - Pack, jam and vectorize affine loops -------------------===//

include "mlir/Pass/PassBase.td"

def PackPass : Pass<"dspc-pack", "::mlir::ModuleOp"> {
  let summary = "Copy reused operands into dense buffers";
  let description = [{
    In the body of a `spec.pack` loop, a load that follows a `spec.lanes` loop
    and is repeated by another loop reads from a buffer instead, in which the
    lanes are neighbours. The copy reads only what the body would, and the body
    must not write it. The buffers of one loop fit in the target's `buffer_bytes`; where that depends
    on a size, the body is kept without them for larger ones.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}

def JamPass : Pass<"dspc-jam", "::mlir::ModuleOp"> {
  let summary = "Unroll parallel loops and jam their inner loops";
  let description = [{
    Serves `spec.jam = N`. The N iterations share inner loops, and whatever does
    not depend on the unrolled counter. Where an inner bound does, as in a
    triangle, they share the common part and each runs its own fringes. Fewer
    than N iterations at the end run one by one.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def PromoteScalarsPass : Pass<"dspc-promote-scalars", "::mlir::ModuleOp"> {
  let summary = "Keep an element in a register throughout a loop";
  let description = [{
    An element whose subscripts stay the same, and that no other access of the
    loop can reach, is loaded before the loop and stored after it. If the loop
    may be empty it gets a test first, so that no access is added.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def VectorizePass : Pass<"dspc-vectorize", "::mlir::ModuleOp"> {
  let summary = "Run the iterations of parallel loops side by side";
  let description = [{
    Serves `spec.lanes = N`, on outer loops too: inner loops keep their order
    and carry vectors, so each lane does the very operations of one iteration.
    Conditions become masks. What is left at the end runs in narrower vectors,
    and then under a mask if the target has them, or one by one.

    Run it last: its output is not affine.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def LimitStackPass : Pass<"dspc-limit-stack", "::mlir::ModuleOp"> {
  let summary = "Give back the versions that need too much stack";
  let description = [{
    Counts a version's buffers that are alive at once, and the local arrays of
    its function. This is the test of `-fdspc-realtime`.
  }];
  let options = [Option<"bytes", "bytes", "unsigned", "4096", "The limit">];
}
