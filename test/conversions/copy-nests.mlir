// RUN: dspc-opt %s -dspc-copy-nests=cpu=x86-64-v3 -split-input-file -verify-diagnostics \
// RUN:   --mlir-print-local-scope | FileCheck %s

// The copy counts from 0 over pointers, and proposes values for what is unknown.
// CHECK-LABEL: llvm.func internal @strided.nest
//  CHECK-SAME:     spec.nest, spec.target = #spec.target<vector_bits = 256
//   CHECK-DAG:   spec.candidate %{{.+}} in [1, 2, 4] {factor}
//   CHECK-DAG:   spec.candidate %{{.+}} in [1, 1, 1]
//       CHECK:   scf.for unsigned %{{.+}} = %c0_i64{{.*}} step %c1_i64
//       CHECK:     llvm.intr.sqrt
//       CHECK:     llvm.store
// CHECK-LABEL: func.func @strided
//       CHECK:   %[[RAN:.+]] = llvm.call @strided.nest
//  CHECK-NEXT:   scf.if %[[RAN]] {
//  CHECK-NEXT:   } else {
//  CHECK-NEXT:     scf.for %{{.+}} = %arg1 to %arg2 step %arg3
!strided = memref<?xf32, strided<[?], offset: ?>>
func.func @strided(%x: !strided, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %old = memref.load %x[%i] : !strided
    %new = math.sqrt %old : f32
    memref.store %new, %x[%i] : !strided
  }
  return
}

// -----

// A view that is taken inside is folded into the access.
// CHECK-LABEL: llvm.func internal @rows.nest
//       CHECK:   scf.for
//       CHECK:     scf.for
//       CHECK:       llvm.store
// CHECK-LABEL: func.func @rows
!row = memref<64xf32, strided<[1], offset: ?>>
func.func @rows(%x: memref<64x64xf32>, %value: f32) {
  affine.for %i = 0 to 64 {
    %row = memref.subview %x[%i, 0] [1, 64] [1, 1] : memref<64x64xf32> to !row
    linalg.fill ins(%value : f32) outs(%row : !row)
  }
  return
}

// -----

// Only the inner loop is free of the call.
// CHECK-LABEL: func.func @calls
//  CHECK-NEXT:   affine.for
//  CHECK-NEXT:     call @unknown
//       CHECK:     llvm.call @calls.nest
func.func private @unknown()
func.func @calls(%x: memref<64xf32>, %value: f32) {
  // expected-remark @below {{loop left to clang: 'func.call' cannot be modelled}}
  affine.for %i = 0 to 64 {
    func.call @unknown() : () -> ()
    affine.for %j = 0 to 64 {
      affine.store %value, %x[%j] : memref<64xf32>
    }
  }
  return
}

// -----

// CHECK-NOT: spec.nest
func.func @chosen(%x: memref<64xf32>, %y: memref<64xf32>, %flags: memref<64xi1>, %value: f32) {
  // expected-remark @below {{loop left to clang}}
  affine.for %i = 0 to 64 {
    %flag = affine.load %flags[%i] : memref<64xi1>
    %either = arith.select %flag, %x, %y : memref<64xf32>
    memref.store %value, %either[%i] : memref<64xf32>
  }
  return
}
