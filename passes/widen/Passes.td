//===- Passes.td - Bring loops into the polyhedral model ------------------===//

include "mlir/Pass/PassBase.td"

def RaiseToAffinePass : Pass<"dspc-raise-to-affine", "::mlir::ModuleOp"> {
  let summary = "Give each nest an affine version, under a guard";
  let description = [{
    Needs `scf.for` loops from 0 in steps of 1, over `llvm.load` and
    `llvm.store`. Each becomes a `spec.version` with `affine.for` loops over
    `spec.view` arrays. Where a nest cannot be raised, a remark says why and
    its inner loops are tried.

    The guard checks what cannot be proved: that no integer in a subscript,
    bound or condition wraps, that sizes are small enough for `index`, that
    subscripts of a written array stay in their rows, and that written arrays
    overlap no others. It also requires that loops are entered, which keeps the
    other tests simple; the original is as good at doing nothing.

    A condition that is not affine stays an `scf.if`.
  }];
  let options = [
    Option<"budget", "budget", "unsigned", "dspc::defaultIslBudget",
           "The isl operations that one nest may use">];
  let dependentDialects = [
    "::dspc::spec::SpecDialect", "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect"];
}

def AlignCountersPass : Pass<"dspc-align-counters", "::mlir::ModuleOp"> {
  let summary = "Shift counters so that subscripts follow one loop each";
  let description = [{
    Counting from 0 turns `for (j = i; j < n; j++) a[j]` into `a[i + j]`, which
    hides that the element does not depend on `i`. Where a loop's bounds follow
    an outer counter, this pass shifts the loop by it if that takes it out of
    all the loop's subscripts. The order of iterations stays the same.

    ```mlir
    // Before                           // After
    affine.for %j = 0 to (n - %i) {     affine.for %j = %i to %n {
      affine.load %a[%i + %j]             affine.load %a[%j]
    ```
  }];
}
