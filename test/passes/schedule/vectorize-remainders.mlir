// The target decides how the last iterations run.
// RUN: dspc-opt %s -dspc-vectorize -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=scf.for

#sse2 = #spec.target<vector_bits = 128, registers = 16, l1 = 32768,
                     l2 = 262144, masked_bits = 0, fma = false>
#avx2 = #spec.target<vector_bits = 256, registers = 16, l1 = 32768,
                     l2 = 262144, masked_bits = 32, fma = true>
#avx512 = #spec.target<vector_bits = 512, registers = 32, l1 = 32768,
                       l2 = 262144, masked_bits = 8, fma = true>
!row = memref<?xf32, strided<[1]>>
!bytes = memref<?xi8, strided<[1]>>

// Four registers at a time, then one, then single elements. Each loop starts
// where the one before stopped.
// CHECK-LABEL: func @without_masks
//       CHECK:   scf.for %{{.+}} to %[[FIRST_STOP:.+]] step %c16
//       CHECK:     vector.store {{.+}} vector<16xf32>
//       CHECK:   scf.for %{{.+}} = %[[FIRST_STOP]] to %[[SECOND_STOP:.+]] step %c4
//       CHECK:     vector.store {{.+}} vector<4xf32>
//       CHECK:   scf.for %{{.+}} = %[[SECOND_STOP]] to %{{.+}} step %c1{{(_[0-9]+)? }}
//   CHECK-NOT:     masked
func.func @without_masks(%p: !llvm.ptr, %n: index)
    attributes {spec.target = #sse2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{16 iterations at a time}}
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !row
      %y = arith.negf %x : f32
      affine.store %y, %a[%i] : !row
    } {spec.lanes = 16}
  } original {
  }
  return
}

// The rest runs one register at a time, under a mask.
// CHECK-LABEL: func @with_masks
//       CHECK:   scf.for %{{.+}} to %[[STOP:.+]] step %c16
//       CHECK:     vector.store {{.+}} vector<16xf32>
//       CHECK:   scf.for %{{.+}} = %[[STOP]] to %{{.+}} step %c8
//       CHECK:     %[[MASK:.+]] = arith.cmpi slt
//       CHECK:     vector.maskedload %{{.+}}], %[[MASK]]
//       CHECK:     vector.maskedstore %{{.+}}], %[[MASK]], {{.+}} vector<8xf32>
func.func @with_masks(%p: !llvm.ptr, %n: index)
    attributes {spec.target = #avx2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{16 iterations at a time}}
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !row
      %y = arith.negf %x : f32
      affine.store %y, %a[%i] : !row
    } {spec.lanes = 16}
  } original {
  }
  return
}

// AVX2 has no masks for bytes.
// CHECK-LABEL: func @bytes_are_too_narrow
//       CHECK:   scf.for {{.+}} step %c32
//       CHECK:   scf.for {{.+}} step %c1{{(_[0-9]+)? }}
//   CHECK-NOT:     masked
func.func @bytes_are_too_narrow(%p: !llvm.ptr, %n: index)
    attributes {spec.target = #avx2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !bytes
    // expected-remark @below {{32 iterations at a time}}
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !bytes
      %y = arith.muli %x, %x : i8
      affine.store %y, %a[%i] : !bytes
    } {spec.lanes = 32}
  } original {
  }
  return
}

// AVX-512 has, and a register holds 64 of them.
// CHECK-LABEL: func @masked_bytes
//       CHECK:   scf.for {{.+}} step %c128
//       CHECK:   scf.for {{.+}} step %c64
//       CHECK:     vector.maskedstore {{.+}} vector<64xi8>
func.func @masked_bytes(%p: !llvm.ptr, %n: index)
    attributes {spec.target = #avx512} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !bytes
    // expected-remark @below {{128 iterations at a time}}
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !bytes
      %y = arith.muli %x, %x : i8
      affine.store %y, %a[%i] : !bytes
    } {spec.lanes = 128}
  } original {
  }
  return
}
