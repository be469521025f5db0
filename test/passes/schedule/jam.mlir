// RUN: dspc-opt %s -dspc-jam -verify-diagnostics --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=spec.jam

!row = memref<?xf32, strided<[1]>>
!grid = memref<?x?xf32, strided<[?, 1]>>

// Two rows share the loop over k and the load of x[k]; each has its own sum. An
// odd row at the end runs alone.
// CHECK-LABEL: func @rows_share_a_load
//       CHECK:   affine.for %[[I:.+]] = 0 to %{{.+}} step 2 {
//  CHECK-NEXT:     affine.if affine_set<(d0)[s0] : (-d0 + s0 - 2 >= 0)>(%[[I]])
//  CHECK-NEXT:       %[[SUMS:.+]]:2 = affine.for %[[K:[^ ]+]] = 0
//  CHECK-NEXT:         %[[X:.+]] = affine.load %{{.+}}[%[[K]]]
//  CHECK-NEXT:         %[[FIRST:.+]] = affine.load %{{.+}}[%[[I]], %[[K]]]
//  CHECK-NEXT:         llvm.intr.fmuladd(%[[FIRST]], %[[X]],
//  CHECK-NEXT:         %[[SECOND:.+]] = affine.load %{{.+}}[%[[I]] + 1, %[[K]]]
//  CHECK-NEXT:         llvm.intr.fmuladd(%[[SECOND]], %[[X]],
//       CHECK:       affine.store %[[SUMS]]#0, %{{.+}}[%[[I]]]
//  CHECK-NEXT:       affine.store %[[SUMS]]#1, %{{.+}}[%[[I]] + 1]
//  CHECK-NEXT:     } else {
//  CHECK-NEXT:       affine.for %{{.+}} = affine_map<(d0) -> (d0)>(%[[I]]) to min
func.func @rows_share_a_load(%p: !llvm.ptr, %q: !llvm.ptr, %r: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %x = spec.view %q[%c0] to [%n] by [%c1] align 4 : !row
    %y = spec.view %r[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{by 2 and jammed its inner loops}}
    affine.for %i = 0 to %n {
      %dot = affine.for %k = 0 to %n iter_args(%sum = %zero) -> f32 {
        %xk = affine.load %x[%k] : !row
        %aik = affine.load %a[%i, %k] : !grid
        %next = llvm.intr.fmuladd(%aik, %xk, %sum) : (f32, f32, f32) -> f32
        affine.yield %next : f32
      }
      affine.store %dot, %y[%i] : !row
    } {spec.jam = 2}
  } original {
  }
  return
}

// The rows of a triangle share the columns below the first one's end; then each
// runs on to its own.
// CHECK-LABEL: func @triangle
//       CHECK:   affine.for %[[I:.+]] = 0 to %{{.+}} step 2 {
//       CHECK:     affine.for %[[J:.+]] = 0 to min affine_map<(d0) -> (d0, d0 + 1)>(%[[I]])
//  CHECK-NEXT:       affine.store %{{.+}}[%[[I]], %[[J]]]
//  CHECK-NEXT:       affine.store %{{.+}}[%[[I]] + 1, %[[J]]]
//       CHECK:     affine.for %[[ROW:.+]] = {{.+}}(%[[I]]) to affine_map<(d0) -> (d0 + 2)>(%[[I]])
//  CHECK-NEXT:       affine.for %[[REST:.+]] = {{.+}}(%[[I]]) to affine_map<(d0) -> (d0)>(%[[ROW]])
//  CHECK-NEXT:         affine.store %{{.+}}[%[[ROW]], %[[REST]]]
func.func @triangle(%p: !llvm.ptr, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    // expected-remark @below {{by 2 and jammed its inner loops}}
    affine.for %i = 0 to %n {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
        affine.store %x, %a[%i, %j] : !grid
      }
    } {spec.jam = 2}
  } original {
  }
  return
}

// Jammed, a row would read an element before the row above has written it.
// CHECK-LABEL: func @reads_ahead_in_row_above
//   CHECK-NOT:   step
func.func @reads_ahead_in_row_above(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    // expected-remark @below {{its iterations depend on each other through 'a[i - 1][j + 1]'}}
    affine.for %i = 1 to %n {
      affine.for %j = 0 to 8 {
        %x = affine.load %a[%i - 1, %j + 1] : !grid loc("a[i - 1][j + 1]")
        affine.store %x, %a[%i, %j] : !grid
      }
    } {spec.jam = 2}
  } original {
  }
  return
}

// Nothing is known of an array that is not a view.
// CHECK-LABEL: func @foreign_array
//   CHECK-NOT:   step
func.func @foreign_array(%a: memref<8xf32>, %x: f32) {
  spec.version {
    // expected-remark @below {{not all of its loops and accesses are affine}}
    affine.for %i = 0 to 8 {
      affine.store %x, %a[%i] : memref<8xf32>
    } {spec.jam = 2}
  } original {
  }
  return
}

// LLVM must not pair the rows' divisions in half of a vector register.
// CHECK-LABEL: func @rows_divide_apart
//       CHECK:   %[[FIRST:.+]] = arith.divf
//  CHECK-NEXT:   spec.fence %[[FIRST]]
//       CHECK:   %[[SECOND:.+]] = arith.divf
//  CHECK-NEXT:   spec.fence %[[SECOND]]
//       CHECK:   } else {
//   CHECK-NOT:   spec.fence
#avx2 = #spec.target<vector_bits = 256, registers = 16, l1 = 32768,
                     l2 = 262144, masked_bits = 32, fma = true>
func.func @rows_divide_apart(%p: !llvm.ptr, %n: index, %top: f32) attributes {spec.target = #avx2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %x = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{by 2 and jammed its inner loops}}
    affine.for %i = 0 to %n {
      %bottom = affine.load %x[%i] : !row
      %ratio = arith.divf %top, %bottom : f32
      affine.store %ratio, %x[%i] : !row
    } {spec.jam = 2}
  } original {
  }
  return
}
