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

def NarrowLoopsPass : Pass<"dspc-narrow-loops", "::mlir::ModuleOp"> {
  let summary = "Turn tests of a counter into the bounds of its loop";
  let description = [{
    If all the work of a loop is under one affine condition, the iterations that
    fail it do nothing. Each inequality in which the counter has a factor of 1
    or -1 becomes a bound. A rectangle keeps its shape, for `dspc-split-borders`.

    ```mlir
    // Before                                   // After
    affine.for %j = 0 to %i {                   affine.for %j = max(0, %i - 7) to %i {
      affine.if (%j - %i + 7 >= 0) { ... }        ...
    }                                           }
    ```
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def JoinTilesPass : Pass<"dspc-join-tiles", "::mlir::ModuleOp"> {
  let summary = "Undo a tiling, so that the nest is planned afresh";
  let description = [{
    A loop whose counter only places the bounds of inner loops is removed, and
    those run over all of their tiles. It stays if that would turn a dependence
    round, or if it has work outside them that is not the same each time.

    ```mlir
    // Before                                   // After
    affine.for %t = 0 to %tiles {               affine.for %j = 0 to %m {
      affine.for %j = 0 to %m {                   affine.for %i = 0 to min(%n, 32 * %tiles) {
        affine.for %i = 32 * %t to min(%n, 32 * %t + 32) {
    ```
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def ForwardCopiesPass : Pass<"dspc-forward-copies", "::mlir::ModuleOp"> {
  let summary = "Read the source of a copy in place of its scratch array";
  let description = [{
    An array that each iteration fills anew keeps the iterations in order. If it
    is filled from arrays that the nest only reads, later loads go to those. The
    stores stay, so the array ends with the same values.

    ```mlir
    // Before                                   // After
    affine.for %k { %col[%k] = %b[%k, %j] }     affine.for %k { %col[%k] = %b[%k, %j] }
    affine.for %k { ... = %col[%k] }            affine.for %k { ... = %b[%k, %j] }
    ```
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def ExpandScalarsPass : Pass<"dspc-expand-scalars", "::mlir::ModuleOp"> {
  let summary = "Keep scalars from tying loops together";
  let description = [{
    A value that passes into or out of a loop makes that loop part of one
    statement, which the scheduler can only move whole. This pass loads a
    temporary inside the loop that uses it. It also keeps an accumulator in the
    element that its result is stored to, if the loop reads a matrix that is
    worth tiling and nothing touches that element meanwhile.

    ```mlir
    // Before                              // After
    %s = affine.for %k iter_args(%a = 0) { affine.store 0, %c[%i, %j]
      affine.yield %a + ...                affine.for %k {
    }                                        %a = affine.load %c[%i, %j]
    affine.store %s, %c[%i, %j]              affine.store %a + ..., %c[%i, %j]
                                           }
    ```

    `dspc-promote-scalars` puts such values back in registers.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def SchedulePass : Pass<"dspc-schedule", "::mlir::ModuleOp"> {
  let summary = "Choose the order of iterations, or give the nest back";
  let description = [{
    Computes exact dependences and searches the legal orders for the cheapest:
    distribution, fusion, interchange, skewing and tiling. It leaves
    `spec.pack`, `spec.jam` and `spec.lanes` on loops for the passes that
    follow, and a size test in the guard.

    A version that has a `plan` gets that order, whatever it is estimated to
    cost. The three passes before this one leave such a version as it is.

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
