//===- Passes.td - Bring loops into the polyhedral model ------------------===//

include "mlir/Pass/PassBase.td"

def RaiseToAffinePass : Pass<"dspc-raise-to-affine", "::mlir::ModuleOp"> {
  let summary = "Give each nest an affine version, under a guard";
  let description = [{
    Needs `scf.for` loops from 0 in steps of 1, over `llvm.load` and
    `llvm.store`. All loops of a `spec.nest` function, or the largest that can of
    another, become a `spec.version` with `affine.for` loops over `spec.view`
    arrays. A version for constants gets them in its own region. Where they
    cannot, a remark says why.

    The guard checks what cannot be proved: that no integer in a subscript,
    bound or condition wraps, that sizes are small enough for `index`, that
    subscripts of a written array stay in their rows, and that written arrays
    overlap no others. It also requires that loops are entered, which keeps the
    other tests simple; the original is as good at doing nothing.

    It establishes each `spec.expect`, and takes over the loads of sizes and base
    pointers. A condition that is not affine stays an `scf.if`. A subscript in
    pieces, as a clamp or a circular buffer has, becomes an access for each piece
    under `affine.if`. An address that cannot be followed, or a call, becomes a
    `spec.may_access`.
  }];
  let options = [
    Option<"budget", "budget", "unsigned", "dspc::defaultRaisingBudget",
           "The isl operations that one nest may use">,
    Option<"hoistLoads", "hoist-loads", "bool", "true",
           "Test at run time that no store overwrites a size or a base pointer">,
    Option<"rowTables", "row-tables", "bool", "true",
           "See a table of row pointers as a two-dimensional array">,
    Option<"offsetTables", "offset-tables", "bool", "true",
           "See a table of offsets as one more dimension of the array">,
    Option<"mayAccesses", "may-accesses", "bool", "true",
           "Over-approximate the accesses that are not affine">,
    Option<"maxApproximated", "max-approximated", "unsigned", "256",
           "The most accesses that a nest with such a one may have">,
    Option<"onlyPromising", "only-promising", "bool", "false",
           "Leave the nests and versions that stand no chance to gain">,
    Option<"thorough", "thorough", "bool", "false",
           "Raise those too, and mark them `spec.declined`">];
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
