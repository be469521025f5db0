// RUN: dspc-opt %s -dspc-align-counters --mlir-print-local-scope | FileCheck %s

// The loop starts at i again, and its element no longer follows i.
// CHECK-LABEL: func @upper_triangle
//       CHECK:   affine.for %[[I:.+]] = 0 to %[[N:.+]] {
//  CHECK-NEXT:     affine.for %[[J:.+]] = affine_map<(d0) -> (d0)>(%[[I]]) to %[[N]] {
//  CHECK-NEXT:       affine.store %{{.+}}[%[[I]], %[[J]]]
func.func @upper_triangle(%a: memref<?x?xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i)[n] -> (n - i)>(%i)[%n] {
      affine.store %x, %a[%i, %i + %j] : memref<?x?xf32>
    }
  }
  return
}

// Where the counter is data, it keeps its old value.
// CHECK-LABEL: func @counter_is_stored
//       CHECK:   affine.for %[[I:.+]] = 0 to 8
//  CHECK-NEXT:     affine.for %[[J:.+]] = {{.+}}(%[[I]]) to 8
//  CHECK-NEXT:       %[[OLD:.+]] = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%[[J]], %[[I]])
//  CHECK-NEXT:       arith.index_cast %[[OLD]]
func.func @counter_is_stored(%a: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (8 - i)>(%i) {
      %x = arith.index_cast %j : index to i32
      affine.store %x, %a[%i + %j] : memref<8xi32>
    }
  }
  return
}

// A shift would only move i from one subscript to the other.
// CHECK-LABEL: func @subscripts_disagree
//       CHECK:   affine.for %[[I:.+]] = 0 to
//  CHECK-NEXT:     affine.for %[[J:.+]] = 0 to
//  CHECK-NEXT:       affine.load %{{.+}}[%[[J]]]
//  CHECK-NEXT:       affine.store %{{.+}}[%[[I]] + %[[J]]]
func.func @subscripts_disagree(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i)[n] -> (n - i)>(%i)[%n] {
      %x = affine.load %b[%j] : memref<?xf32>
      affine.store %x, %a[%i + %j] : memref<?xf32>
    }
  }
  return
}

// A sliding window stays a rectangle.
// CHECK-LABEL: func @sliding_window
//       CHECK:   affine.for %[[I:.+]] = 0 to
//  CHECK-NEXT:     affine.for %[[J:.+]] = 0 to 4
//  CHECK-NEXT:       affine.store %{{.+}}[%[[I]] + %[[J]]]
func.func @sliding_window(%a: memref<?xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 4 {
      affine.store %x, %a[%i + %j] : memref<?xf32>
    }
  }
  return
}
