//===- Passes.td - Reorder and tile affine loops --------------------------===//
//
// These passes work inside `spec.version` ops, and each checks the dependences
// for itself.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

def SplitBordersPass : Pass<"dspc-split-borders", "::mlir::ModuleOp"> {
  let summary = "Give the iterations that meet no border a loop of their own";
  let description = [{
    Where an `affine.if` goes the same way for all but the first and last few
    iterations of a loop, as a clamp or a padding test does, the loop becomes
    three. The middle one has no such test; the others are marked `spec.border`.
    The order of iterations stays the same.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}

def UnrollShortLoopsPass : Pass<"dspc-unroll-short-loops", "::mlir::ModuleOp"> {
  let summary = "Write out inner loops of at most four iterations";
  let description = [{
    LLVM would do the same, so this lets the scheduler see which loop will be the
    innermost. On a scalar core the limit is sixteen. Large bodies and loops with a
    request stay as they are.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def IsolateParallelPass : Pass<"dspc-isolate-parallel", "::mlir::ModuleOp"> {
  let summary = "Give the parallel statements an outer loop of their own";
  let description = [{
    This takes the place of scheduling where a nest is to be mapped onto cores.
    The outermost loop is distributed if only some of its statements can run side
    by side, and nothing else moves. A version is given back unless such a loop
    has most of the work, and enough to share.
  }];
  let options = [
    Option<"force", "force", "bool", "false", "Take every loop to be long">];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}

def SchedulePass : Pass<"dspc-schedule", "::mlir::ModuleOp"> {
  let summary = "Choose the order of iterations, or give the nest back";
  let description = [{
    Computes exact dependences and searches the legal orders for the cheapest:
    distribution, fusion, interchange, skewing and tiling. It leaves
    `spec.pack`, `spec.jam` and `spec.lanes` on loops for the passes that
    follow, and a size test in the guard.

    A version that has a `plan` gets that order, whatever it is estimated to
    cost. The passes that prepare for this one leave such a version as it is.

    A checker then proves from the IR alone that the new loops run every
    iteration once and keep every dependence; if it cannot, the original stays.

    A version that would not clearly beat LLVM's own code, or that runs out of
    budget, is replaced by its original region.
  }];
  let options = [
    Option<"force", "force", "bool", "false",
           "Take every loop to be long, and keep every version">,
    Option<"threads", "threads", "bool", "false",
           "Mark outer parallel loops, and wavefronts of tiles, `spec.threads`">,
    Option<"race", "race", "bool", "false",
           "Add a `spec.race` behind each size test">,
    Option<"blockers", "blockers", "bool", "true",
           "Say in remarks what stops each loop of a nest that is given back">,
    Option<"explain", "explain", "bool", "false",
           "Print the old and the best order, with their estimated cycles">,
    ListOption<"gainsAt", "gains-at", "std::string",
               "Print the plan's estimated gain at these trip counts, as in i:10/j:200">,
    Option<"showPlan", "show-plan", "bool", "true",
           "Leave the order that was chosen in the version's `plan`">,
    Option<"planOnly", "plan-only", "bool", "false",
           "Do no more than that, so that the plan can be edited">,
    Option<"fault", "plant-fault", "dspc::Fault", "dspc::Fault::None",
           "Spoil the new loops, to test their check", [{llvm::cl::values(
             clEnumValN(dspc::Fault::None, "none", "Leave them"),
             clEnumValN(dspc::Fault::Bound, "bound", "End a loop too soon"),
             clEnumValN(dspc::Fault::Order, "order", "Run the last loop first"),
             clEnumValN(dspc::Fault::Threads, "threads", "Share any loop"))}]>,
    Option<"budget", "budget", "unsigned", "dspc::defaultIslBudget",
           "The isl operations that one nest may use">];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}
