//===- Passes.td - Clones and versions for constants ----------------------===//

include "mlir/Pass/PassBase.td"

def CloneFunctionsPass : Pass<"dspc-clone-functions", "::mlir::ModuleOp"> {
  let summary = "Clone functions on constant arguments";
  let description = [{
    `f(%x, 5, 2)` becomes `f_5_2(%x)` where a constant settles the count of a
    loop, a branch, a stride or a divisor. The rules on size, share and budget are
    those for C. The clone has a `spec.clone`, and each of its loops whose count is
    now known a `spec.bounds`. A private function whose calls have all gone is
    removed.
  }];
  let options = [
    Option<"maxSize", "max-size", "unsigned", "dspc::SpecializeOptions().maxSize",
           "The most operations of a function that is cloned">,
    Option<"minShare", "min-share", "unsigned", "dspc::SpecializeOptions().minShare",
           "The least percentage of calls that must pass constants in the same positions">];
  let dependentDialects = [
    "::dspc::spec::SpecDialect", "::mlir::arith::ArithDialect",
    "::mlir::ub::UBDialect"];
}

def MakeVersionsPass : Pass<"dspc-make-versions", "::mlir::ModuleOp"> {
  let summary = "Give each nest a version for each set of its candidates";
  let description = [{
    Each version has the nest's loops with constants in place of variables, and a
    `spec.expect` for each. It falls back on the next, and the last on the
    general loops. Integer arithmetic and branches on the constants are folded.

    ```mlir
    // Before                          // After
    spec.candidate %s in [2] : i64     spec.version {
    scf.for %i = ... {                   %is = arith.cmpi eq, %s, %c2 : i64
      %at = arith.muli %i, %s : i64      spec.expect %is
                                         scf.for %i = ... {
                                           %at = arith.muli %i, %c2 : i64
                                       } original { scf.for ... } {when = "'s' is 2"}
    ```
  }];
  let dependentDialects = [
    "::dspc::spec::SpecDialect", "::mlir::arith::ArithDialect",
    "::mlir::ub::UBDialect"];
}

def AddLevelsPass : Pass<"dspc-add-levels", "::mlir::ModuleOp"> {
  let summary = "Copy each version for processors with wider vectors";
  let description = [{
    A function's `spec.wider` lists targets with a `level`, the narrowest first.
    Each of its versions gets a copy for each of them, and the widest is tried
    first. The list is then removed.
  }];
}

def SelectVersionsPass : Pass<"dspc-select-versions", "::mlir::ModuleOp"> {
  let summary = "Keep the versions for constants that pay";
  let description = [{
    Needs the `cycles` that `dspc-schedule` leaves. A version that is not clearly
    faster than the general one is replaced by its original region. The guards of
    the others, in turn, pick one at run time.
  }];
}
