// RUN: dspc-opt %s -dspc-align-counters | FileCheck %s

// A counter that is also data keeps its old value there.
// CHECK: #[[BACK:.+]] = affine_map<(d0, d1) -> (d0 - d1)>
// CHECK: affine.for %[[I:.+]] = 0 to 8
// CHECK: affine.for %[[J:[^ ]+]] =
// CHECK: %[[OLD:.+]] = affine.apply #[[BACK]](%[[J]], %[[I]])
// CHECK: affine.store %[[OLD]], %{{.+}}[%[[J]]]
func.func @counter_is_stored(%a: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (8 - i)>(%i) {
      affine.store %j, %a[%i + %j] : memref<8xindex>
    }
  }
  return
}
