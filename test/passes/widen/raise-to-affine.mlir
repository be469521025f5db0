// RUN: dspc-opt %s -dspc-raise-to-affine -verify-diagnostics \
// RUN:   --mlir-print-local-scope | FileCheck %s

// Out of budget, every loop stays as it is.
// RUN: dspc-opt %s -dspc-raise-to-affine=budget=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET --implicit-check-not=spec.version
// BUDGET: remark: loop left to clang: its analysis needs more than the budget
// BUDGET: llvm.func @counted_store

// The view has the access's alignment, and the original is kept whole.
// CHECK-LABEL: func @counted_store
//       CHECK:   spec.version {
//       CHECK:     %[[A:.+]] = spec.view %arg0[%c0] to [%c99] by [%c1] align 2
//       CHECK:     affine.for %[[I:.+]] = 0 to 100 {
//  CHECK-NEXT:       affine.store %arg1, %[[A]][%[[I]]]
//       CHECK:   } original {
//  CHECK-NEXT:     scf.for
//  CHECK-NEXT:       llvm.getelementptr
//  CHECK-NEXT:       llvm.store
llvm.func @counted_store(%p: !llvm.ptr, %x: f32) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c100 = arith.constant 100 : i64
  scf.for %i = %c0 to %c100 step %c1 : i64 {
    %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
    llvm.store %x, %at {alignment = 2} : f32, !llvm.ptr
  }
  llvm.return
}

// A subscript of 8 bits wraps, and the loop stays as long as it may be.
// CHECK-LABEL: func @subscript_may_wrap
//       CHECK:   spec.satisfies affine_set<()[s0] : (s0 - 1 >= 0)>
//       CHECK:   affine.for %[[I:.+]] = 0 to
//  CHECK-NEXT:     affine.store %{{.+}}[%[[I]] mod 256]
llvm.func @subscript_may_wrap(%p: !llvm.ptr, %x: f32, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    %byte = arith.trunci %i : i64 to i8
    %wrapped = arith.extui %byte : i8 to i64
    %at = llvm.getelementptr %p[%wrapped] : (!llvm.ptr, i64) -> !llvm.ptr, f32
    llvm.store %x, %at : f32, !llvm.ptr
  }
  llvm.return
}

llvm.func @unknown()

// The call stops the outer loop; the inner one is raised alone.
// CHECK-LABEL: func @inner_loop_alone
//       CHECK:   scf.for
//  CHECK-NEXT:     llvm.call @unknown
//  CHECK-NEXT:     spec.version
llvm.func @inner_loop_alone(%p: !llvm.ptr, %x: f32, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  // expected-remark @below {{'llvm.call' has side effects}}
  scf.for %t = %c0 to %n step %c1 : i64 {
    llvm.call @unknown() : () -> ()
    scf.for %i = %c0 to %n step %c1 : i64 {
      %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
      llvm.store %x, %at : f32, !llvm.ptr
    }
  }
  llvm.return
}

// A loop that recovery has not counted is declined, not misread.
// CHECK-LABEL: func @starts_at_one
//   CHECK-NOT:   spec.version
llvm.func @starts_at_one(%p: !llvm.ptr, %n: i64) {
  %c1 = arith.constant 1 : i64
  // expected-remark @below {{does not count an i64 from 0 in steps of 1}}
  scf.for %i = %c1 to %n step %c1 : i64 {
    llvm.store %i, %p : i64, !llvm.ptr
  }
  llvm.return
}

// An affine store could be moved, so a volatile one never becomes one.
// CHECK-LABEL: func @volatile_store
//   CHECK-NOT:   spec.version
llvm.func @volatile_store(%p: !llvm.ptr, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  // expected-remark @below {{an access is not a plain number or pointer}}
  scf.for %i = %c0 to %n step %c1 : i64 {
    llvm.store volatile %i, %p : i64, !llvm.ptr
  }
  llvm.return
}
