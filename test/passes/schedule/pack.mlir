// RUN: dspc-opt %s -dspc-pack -verify-diagnostics --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=spec.pack --implicit-check-not=spec.scratch

!grid = memref<?x?xf32, strided<[?, 1]>>

// The lanes go down a column of b, and every i reads it again. In the buffer
// they are neighbours.
// CHECK-LABEL: func @transposed_panel
//       CHECK:   affine.for %[[TILE:.+]] = 0 to %{{.+}} step 8 {
//  CHECK-NEXT:     %[[BUFFER:.+]] = spec.scratch : memref<16x8xf32>
//       CHECK:       %[[X:.+]] = affine.load %{{.+}}[%[[J:.+]], %[[K:[a-z0-9]+]]]
//  CHECK-NEXT:       affine.store %[[X]], %[[BUFFER]][%[[K]], %[[J]] - %[[TILE]]]
//       CHECK:     affine.for %[[J:.+]] = {{.+}}(%[[TILE]]) to
//  CHECK-NEXT:       affine.for %[[K:.+]] = 0 to 16
//  CHECK-NEXT:         affine.load %[[BUFFER]][%[[K]], %[[J]] - %[[TILE]]]
func.func @transposed_panel(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %b = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %c = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %tile = 0 to %n step 8 {
      affine.for %i = 0 to %n {
        affine.for %j = affine_map<(t) -> (t)>(%tile) to affine_map<(t) -> (t + 8)>(%tile) {
          affine.for %k = 0 to 16 {
            // expected-remark @below {{packed an operand into 512 bytes of stack}}
            %x = affine.load %b[%j, %k] : !grid
            affine.store %x, %c[%i, %j] : !grid
          }
        } {spec.lanes = 8}
      }
    } {spec.pack}
  } original {
  }
  return
}

// The buffer takes all of the 32 KiB; a deeper panel is read in place.
// CHECK-LABEL: func @depth_is_unknown
//       CHECK:   %[[B:.+]] = spec.view %arg0
//       CHECK:   affine.if affine_set<()[s0] : (-s0 + 1024 >= 0)>
//  CHECK-NEXT:     spec.scratch : memref<1024x8xf32>
//       CHECK:   } else {
//       CHECK:     affine.load %[[B]][
func.func @depth_is_unknown(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %b = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %c = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %tile = 0 to %n step 8 {
      affine.for %i = 0 to %n {
        affine.for %j = affine_map<(t) -> (t)>(%tile) to affine_map<(t) -> (t + 8)>(%tile) {
          affine.for %k = 0 to %n {
            // expected-remark @below {{packed an operand into 32768 bytes of stack}}
            %x = affine.load %b[%j, %k] : !grid
            affine.store %x, %c[%i, %j] : !grid
          }
        } {spec.lanes = 8}
      }
    } {spec.pack}
  } original {
  }
  return
}

// One row more than fits.
// CHECK-LABEL: func @panel_is_too_large
//       CHECK:   affine.load %{{.+}} : memref<?x?xf32
func.func @panel_is_too_large(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %b = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %c = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %tile = 0 to %n step 8 {
      affine.for %i = 0 to %n {
        affine.for %j = affine_map<(t) -> (t)>(%tile) to affine_map<(t) -> (t + 8)>(%tile) {
          affine.for %k = 0 to 1025 {
            // expected-remark @below {{did not pack an operand: its buffer would be too large}}
            %x = affine.load %b[%j, %k] : !grid
            affine.store %x, %c[%i, %j] : !grid
          }
        } {spec.lanes = 8}
      }
    } {spec.pack}
  } original {
  }
  return
}

// A copy would go stale.
// CHECK-LABEL: func @panel_is_written
//       CHECK:   affine.load %{{.+}} : memref<?x?xf32
func.func @panel_is_written(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %c = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %tile = 0 to %n step 8 {
      affine.for %i = 0 to %n {
        affine.for %j = affine_map<(t) -> (t)>(%tile) to affine_map<(t) -> (t + 8)>(%tile) {
          affine.for %k = 0 to 16 {
            // expected-remark @below {{it is read under a condition, or written meanwhile}}
            %x = affine.load %c[%j, %k] : !grid
            affine.store %x, %c[%i, %j] : !grid
          }
        } {spec.lanes = 8}
      }
    } {spec.pack}
  } original {
  }
  return
}
