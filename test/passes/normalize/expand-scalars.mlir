// RUN: dspc-opt %s -dspc-expand-scalars | FileCheck %s

!row = memref<?xf32, strided<[1]>>
!grid = memref<?x?xf32, strided<[?, 1]>>

// Every i reads b again, so b is worth tiling, and the sum moves into c[i][j].
// CHECK-LABEL: func @sum_moves_into_its_element
//       CHECK:   affine.store %cst, %[[C:.+]][%[[I:.+]], %[[J:.+]]]
//  CHECK-NEXT:   affine.for %{{.+}} = 0 to %{{[^ ]+}} {
//  CHECK-NEXT:     %[[SUM:.+]] = affine.load %[[C]][%[[I]], %[[J]]]
//       CHECK:     %[[NEXT:.+]] = arith.addf %[[SUM]],
//  CHECK-NEXT:     affine.store %[[NEXT]], %[[C]][%[[I]], %[[J]]]
//   CHECK-NOT:   affine.store
func.func @sum_moves_into_its_element(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  spec.version {
    %b = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %c = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i = 0 to %n {
      affine.for %j = 0 to %n {
        %total = affine.for %k = 0 to %n iter_args(%sum = %zero) -> f32 {
          %x = affine.load %b[%k, %j] : !grid
          %next = arith.addf %sum, %x : f32
          affine.yield %next : f32
        }
        affine.store %total, %c[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}

// The loop reads the old c[i][j] when k is i, so the sum cannot live there.
// CHECK-LABEL: func @element_is_read_meanwhile
//       CHECK:   %[[TOTAL:.+]] = affine.for {{.+}} iter_args
//       CHECK:   affine.store %[[TOTAL]]
func.func @element_is_read_meanwhile(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  spec.version {
    %c = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i = 0 to %n {
      affine.for %j = 0 to %n {
        %total = affine.for %k = 0 to %n iter_args(%sum = %zero) -> f32 {
          %x = affine.load %c[%k, %j] : !grid
          %next = arith.addf %sum, %x : f32
          affine.yield %next : f32
        }
        affine.store %total, %c[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}

// A temporary is computed inside the loop that uses it.
// CHECK-LABEL: func @temporary_sinks
//       CHECK:   affine.for %[[I:.+]] = 0
//  CHECK-NEXT:     affine.for
//  CHECK-NEXT:       %[[X:.+]] = affine.load %{{.+}}[%[[I]]]
//  CHECK-NEXT:       %[[Y:.+]] = arith.negf %[[X]]
//  CHECK-NEXT:       affine.store %[[Y]]
func.func @temporary_sinks(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    %c = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !row
      %y = arith.negf %x : f32
      affine.for %j = 0 to %n {
        affine.store %y, %c[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}

// The loop overwrites the pivot, so it must be loaded before.
// CHECK-LABEL: func @pivot_is_overwritten
//       CHECK:   affine.for %[[I:.+]] = 0
//  CHECK-NEXT:     affine.load %{{.+}}[%[[I]], %[[I]]]
//  CHECK-NEXT:     affine.for
func.func @pivot_is_overwritten(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i = 0 to %n {
      %pivot = affine.load %a[%i, %i] : !grid
      affine.for %j = 0 to %n {
        %x = affine.load %a[%i, %j] : !grid
        %y = arith.divf %x, %pivot : f32
        affine.store %y, %a[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}
