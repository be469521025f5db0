//===- Passes.td - Undo what was optimized by hand ------------------------===//

include "mlir/Pass/PassBase.td"

def FollowRotationsPass : Pass<"dspc-follow-rotations", "::mlir::ModuleOp"> {
  let summary = "Load samples again that rotate through variables";
  let description = [{
    A carried value that only holds what the iteration before has loaded becomes
    a load of its own. Its first value must come from the element in front, and
    nothing may store to that array meanwhile.

    ```mlir
    // Before                                   // After
    %w = %x[0]                                  affine.for %k {
    affine.for %k iter_args(%old = %w) {          %old = %x[%k]
      %new = %x[%k + 1]                           %new = %x[%k + 1]
      affine.yield %new                         }
    }
    ```
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def RerollLoopsPass : Pass<"dspc-reroll-loops", "::mlir::ModuleOp"> {
  let summary = "Undo an unrolling, and join the remainder to its loop";
  let description = [{
    If a body is several copies of one part, each a step further along the
    arrays, the loop runs that part so many times as often. The copies may be
    interleaved and share inner loops, if no access changes places with one that
    it depends on. The new loop gets `spec.unrolled`.

    Loops and `affine.if` ops before or after it that run further copies then
    become part of its bounds.

    ```mlir
    // Before                                   // After
    affine.for %k = 0 to %n floordiv 2 {        affine.for %k = 0 to %n {
      %y[2 * %k] = %x[2 * %k]                     %y[%k] = %x[%k]
      %y[2 * %k + 1] = %x[2 * %k + 1]           }
    }
    affine.if (%n mod 2 == 1) { %y[%n - 1] = %x[%n - 1] }
    ```
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}

def NarrowLoopsPass : Pass<"dspc-narrow-loops", "::mlir::ModuleOp"> {
  let summary = "Turn tests of a counter into the bounds of its loop";
  let description = [{
    If all the work of a loop is under one affine condition, the iterations that
    fail it do nothing. Each inequality in which the counter has a factor of 1
    or -1 becomes a bound. A rectangle keeps its shape, for `dspc-split-borders`.
    Before that, carried values that nothing needs any more are dropped.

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
    is filled from arrays that the nest only reads, later loads go to those. A
    short computation is repeated too, if each element is read once. The last
    iteration's stores stay, so the array ends with the same values.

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

def HoistAppendsPass : Pass<"dspc-hoist-appends", "::mlir::ModuleOp"> {
  let summary = "Append all samples to a history before any is read";
  let description = [{
    Each iteration adds `m` samples to an array and reads a window that ends in
    them, where `m` is not a constant. The rows of that view overlap, so its guard
    would always fail. The appending gets a loop of its own in front, with a
    `spec.may_access`. The guard then only tests that no window reaches the next
    iteration's samples.

    ```mlir
    // Before                                  // After
    affine.for %i {                            affine.for %i { affine.for %j { %h[%i, %t + %j] = } }
      affine.for %j { %h[%i, %t + %j] = }      affine.for %i { affine.for %k { = %h[%i, %k] } }
      affine.for %k { = %h[%i, %k] }
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect"];
}

def PrivatizeArraysPass : Pass<"dspc-privatize-arrays", "::mlir::ModuleOp"> {
  let summary = "Give neighbouring iterations scratch rows of their own";
  let description = [{
    This is for a loop that is only kept in order by rows that each iteration
    writes before it reads them. A row that is then copied to another array is
    kept there from the start. Otherwise the loop is cut into tiles, and each
    iteration of a tile gets a row of a buffer; that is a version of its own,
    for rows that fit. A few variables of state lie side by side, for lanes. Either way, the last iteration's row is copied back.

    ```mlir
    // Before                       // After
    affine.for %i {                 affine.for %tile { affine.for %i = 0 to 8 {
      affine.for %j { %t[%j] = }      affine.for %j { %rows[%i, %j] = }
      affine.for %j { = %t[%j] }      affine.for %j { = %rows[%i, %j] }
    }                               } }
    ```
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}

def SplitSumsPass : Pass<"dspc-split-sums", "::mlir::ModuleOp"> {
  let summary = "Compute independent sums ahead of the work that must keep its order";
  let description = [{
    A scatter, a call or a recurrence behind an inner loop keeps that loop from
    running for several iterations at once. The loop around both is cut into
    tiles. In each, one loop fills a buffer with the sums, and a second does the
    rest. The rest must not write what the sums read.

    ```mlir
    // Before                       // After
    affine.for %i {                 affine.for %tile {
      %s = affine.for %k ...          affine.for %i { %sums[%i] = affine.for %k ... }
      %y[%i] = tanhf(%s)              affine.for %i { %y[%i] = tanhf(%sums[%i]) }
    }                               }
    ```
  }];
  let options = [
    Option<"threads", "threads", "bool", "false",
           "Leave loops alone whose buffer threads would have to share">];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def HoistCallsPass : Pass<"dspc-hoist-calls", "::mlir::ModuleOp"> {
  let summary = "Make a math call once if its operands never change";
  let description = [{
    Such a call may set `errno`, which keeps LLVM from moving it. It goes in
    front of a nest that is sure to make it, and that cannot see `errno`. If
    other calls of a single loop set `errno` too, the last iteration stays as it
    was, so that the same call has the last word.

    ```mlir
    // Before                       // After
    affine.for %i = 0 to %n {       %p = powf(%a, %b)
      %p = powf(%a, %b)             affine.for %i = 0 to %n - 1 { ... %p ... }
      %y[%i] = sqrtf(%x[%i]) / %p   %y[%n - 1] = sqrtf(%x[%n - 1]) / powf(%a, %b)
    }
    ```
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect"];
}

def SinkTestsPass : Pass<"dspc-sink-tests", "::mlir::ModuleOp"> {
  let summary = "Turn a test on data around an inner loop into a choice of values";
  let description = [{
    The loop then always runs, and stores the old value where the test fails.
    That leaves a perfect nest, whose results can stay in registers. The guard
    makes sure that the source touches every element that the new nest does: for
    each row of each array, it looks for one iteration that passes the test.

    ```mlir
    // Before                         // After
    scf.if %nonzero {                 affine.for %j {
      affine.for %j {                   %c[%i, %j] = %nonzero ? %c[%i, %j] + ...
        %c[%i, %j] += %a * %b[%k, %j]                         : %c[%i, %j]
    } }                               }
    ```
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect"];
}
