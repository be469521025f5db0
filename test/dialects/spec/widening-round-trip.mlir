// RUN: dspc-opt %s | dspc-opt | FileCheck %s
// RUN: dspc-opt %s --mlir-print-op-generic | dspc-opt | FileCheck %s
// RUN: dspc-opt %s --emit-bytecode | dspc-opt | FileCheck %s

!rows = memref<?x?xf32, strided<[?, 1]>>

llvm.func @sqrtf(f32) -> f32

// A loop may run exactly as often as it must.
// CHECK-LABEL: func @facts
//  CHECK-SAME:     (%[[HOLDS:.+]]: i1)
//  CHECK-NEXT:   spec.expect %[[HOLDS]]
//  CHECK-NEXT:   spec.bounds min 0 max 13
//  CHECK-NEXT:   spec.bounds min 5 max 5
llvm.func @facts(%holds: i1) -> i1 attributes {spec.nest} {
  spec.expect %holds
  spec.bounds min 0 max 13
  spec.bounds min 5 max 5
  llvm.return %holds : i1
}

// Arrays, results, writes and the reason are each optional.
// CHECK-LABEL: func @may_accesses
//       CHECK:   %[[ROWS:.+]] = spec.view rows %
//  CHECK-NEXT:   %[[REST:.+]] = spec.elsewhere : memref<i8>
//  CHECK-NEXT:   spec.may_access -> f32 {
//       CHECK:   spec.may_access writes %[[ROWS]], %[[REST]] : memref<{{.+}}>, memref<i8> {
//       CHECK:   } {reason = "it depends on data"}
func.func @may_accesses(%p: !llvm.ptr, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view rows %p[%c1, %c1] to [%n, %n] by [%c1, %c1] align 4 : !rows
    %rest = spec.elsewhere : memref<i8>
    %y = spec.may_access -> f32 {
      spec.yield %x : f32
    }
    spec.may_access writes %a, %rest : !rows, memref<i8> {
      llvm.store %y, %p : f32, !llvm.ptr
      spec.yield
    } {reason = "it depends on data"}
  } original {
  }
  return
}

// Flags and roots may be vectors.
// CHECK-LABEL: func @in_lanes
//       CHECK:   spec.sqrt %{{.+}} by @sqrtf : vector<4xf32>
//       CHECK:   } {spec.alive = 1 : i64, spec.border}
func.func @in_lanes(%x: vector<4xf32>, %mask: vector<4xi1>) {
  spec.version {
    %last:2 = affine.for %i = 0 to 8 iter_args(%y = %x, %alive = %mask)
        -> (vector<4xf32>, vector<4xi1>) {
      %root = spec.sqrt %y by @sqrtf : vector<4xf32>
      affine.yield %root, %alive : vector<4xf32>, vector<4xi1>
    } {spec.alive = 1, spec.border}
  } original {
  }
  return
}
