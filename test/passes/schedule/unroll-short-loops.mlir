// RUN: dspc-opt %s -dspc-unroll-short-loops | FileCheck %s

!row = memref<?xf32, strided<[1]>>

// Each copy has its own subscript, and hands its sum to the next.
// CHECK-LABEL: func @carries_a_sum
//       CHECK:   affine.for %[[I:.+]] = 0 to 100 {
//  CHECK-NEXT:     %[[LEFT:.+]] = affine.load %{{.+}}[%[[I]] * 4 + 1]
//  CHECK-NEXT:     %[[PART:.+]] = arith.addf %{{.+}}, %[[LEFT]]
//  CHECK-NEXT:     %[[RIGHT:.+]] = affine.load %{{.+}}[%[[I]] * 4 + 2]
//  CHECK-NEXT:     %[[SUM:.+]] = arith.addf %[[PART]], %[[RIGHT]]
//  CHECK-NEXT:     affine.store %[[SUM]]
func.func @carries_a_sum(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 100 {
      %sum = affine.for %c = 1 to 3 iter_args(%part = %x) -> f32 {
        %y = affine.load %a[4 * %i + %c] : !row
        %next = arith.addf %part, %y : f32
        affine.yield %next : f32
      }
      affine.store %sum, %a[4 * %i] : !row
    }
  } original {
  }
  return
}

// Four iterations are written out, and five are too many.
// CHECK-LABEL: func @four_but_not_five
//       CHECK:   affine.for
// CHECK-COUNT-4:   affine.store
//  CHECK-NEXT:     affine.for %{{.+}} = 0 to 5 {
func.func @four_but_not_five(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 100 {
      affine.for %c = 0 to 4 {
        affine.store %x, %a[9 * %i + %c] : !row
      }
      affine.for %c = 0 to 5 {
        affine.store %x, %a[9 * %i + %c + 4] : !row
      }
    }
  } original {
  }
  return
}

// An outermost loop stays, and so does one with a request.
// CHECK-LABEL: func @outermost_or_requested
//       CHECK:   affine.for %{{.+}} = 0 to 2 {
//  CHECK-NEXT:     affine.for %{{.+}} = 0 to 4 {
//       CHECK:     } {spec.lanes = 4 : i64}
func.func @outermost_or_requested(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 2 {
      affine.for %c = 0 to 4 {
        affine.store %x, %a[4 * %i + %c] : !row
      } {spec.lanes = 4}
    }
  } original {
  }
  return
}
