// RUN: dspc-opt %s -dspc-split-borders | FileCheck %s

!row = memref<?xf32, strided<[1]>>

// The inside is where the test holds for the whole inner loop.
// CHECK-LABEL: func @padded_window
//       CHECK:   affine.for %{{.+}} = 0 to 2 {
//       CHECK:     affine.if
//       CHECK:   } {spec.border}
//  CHECK-NEXT:   affine.for %{{.+}} = 2 to 98 {
//  CHECK-NEXT:     affine.for %{{.+}} = -2 to 3 {
//  CHECK-NEXT:       affine.store
//       CHECK:   affine.for %{{.+}} = 98 to 100 {
//       CHECK:     affine.if
//       CHECK:   } {spec.border}
func.func @padded_window(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 100 {
      affine.for %k = -2 to 3 {
        affine.if affine_set<(i, k) : (i + k >= 0, 99 - i - k >= 0)>(%i, %k) {
          affine.store %x, %a[%i + %k] : !row
        }
      }
    }
  } original {
  }
  return
}

// Where the test usually fails, the inside keeps the other branch.
// CHECK-LABEL: func @usually_false
//       CHECK:   } {spec.border}
//  CHECK-NEXT:   affine.for %[[I:.+]] = 3 to 100 {
//  CHECK-NEXT:     affine.store %{{.+}}[%[[I]] - 3]
//  CHECK-NEXT:   }
//   CHECK-NOT:   affine.for
func.func @usually_false(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 100 {
      affine.if affine_set<(i) : (2 - i >= 0)>(%i) {
        affine.store %x, %a[0] : !row
      } else {
        affine.store %x, %a[%i - 3] : !row
      }
    }
  } original {
  }
  return
}

// Neither half of a loop is a border.
// CHECK-LABEL: func @two_long_sides
//       CHECK:   affine.for %{{.+}} = 0 to 100 {
//  CHECK-NEXT:     affine.if
//   CHECK-NOT:   spec.border
func.func @two_long_sides(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 100 {
      affine.if affine_set<(i) : (i - 50 >= 0)>(%i) {
        affine.store %x, %a[%i] : !row
      }
    }
  } original {
  }
  return
}
