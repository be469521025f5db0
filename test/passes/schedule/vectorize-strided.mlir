// RUN: dspc-opt %s -dspc-vectorize | FileCheck %s

// Strided lanes are loaded one by one, with ops of a dialect that the input
// does not mention.
// CHECK-LABEL: func @every_fifth_element
// CHECK-COUNT-4: memref.load
// CHECK-COUNT-4: memref.store
!row = memref<?xf32, strided<[1]>>
func.func @every_fifth_element(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to 100 {
      %x = affine.load %a[5 * %i] : !row
      affine.store %x, %a[5 * %i] : !row
    } {spec.lanes = 4}
  } original {
  }
  return
}
