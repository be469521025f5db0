// RUN: dspc-opt %s | dspc-opt | FileCheck %s
// RUN: dspc-opt %s --mlir-print-op-generic | dspc-opt | FileCheck %s
// RUN: dspc-opt %s --emit-bytecode | dspc-opt | FileCheck %s

!row = memref<?xf32, strided<[1]>>
!grid = memref<?x?xf32, strided<[?, 1]>>

// A target is printed once, under an alias.
// CHECK-DAG: #[[$AVX2:target[0-9]*]] = #spec.target<vector_bits = 256, registers = 16, l1 = 32768, l2 = 262144, masked_bits = 32, fma = true>
// CHECK-DAG: #[[$SCALAR:target[0-9]*]] = #spec.target<vector_bits = 0, registers = 4, l1 = 1024, l2 = 1024, masked_bits = 0, fma = false>
// CHECK-DAG: #[[$ORDERED:.+]] = affine_set<()[s0, s1] : (s0 - 1 >= 0, s1 - s0 >= 0)>
//     CHECK: module attributes {spec.target = #[[$AVX2]]}
module attributes {spec.target = #spec.target<vector_bits = 256, registers = 16,
    l1 = 32768, l2 = 262144, masked_bits = 32, fma = true>} {

// A function may have a target of its own; this is the least one.
// CHECK-LABEL: llvm.func @nest_with_own_target
//  CHECK-SAME:   attributes {spec.nest, spec.target = #[[$SCALAR]]}
llvm.func @nest_with_own_target() -> i1 attributes {spec.nest,
    spec.target = #spec.target<vector_bits = 0, registers = 4, l1 = 1024,
                               l2 = 1024, masked_bits = 0, fma = false>} {
  %true = arith.constant true
  llvm.return %true : i1
}

// Both regions yield the version's results.
// CHECK-LABEL: func @version_with_results
//  CHECK-SAME:     (%[[X:.+]]: f32, %[[Y:.+]]: f32, %[[N:.+]]: i32)
//  CHECK-NEXT:   spec.version -> f32, i32 {
//  CHECK-NEXT:     spec.yield %[[X]], %[[N]] : f32, i32
//  CHECK-NEXT:   } original {
//  CHECK-NEXT:     spec.yield %[[Y]], %[[N]] : f32, i32
func.func @version_with_results(%x: f32, %y: f32, %n: i32) -> (f32, i32) {
  %r:2 = spec.version -> f32, i32 {
    spec.yield %x, %n : f32, i32
  } original {
    spec.yield %y, %n : f32, i32
  }
  return %r#0, %r#1 : f32, i32
}

// A requirement keeps its reason and its kind. An empty yield is implied.
// CHECK-LABEL: func @requirements
//  CHECK-SAME:     (%[[LARGE:.+]]: i1, %[[M:.+]]: index, %[[N:.+]]: index)
//  CHECK-NEXT:   spec.version {
//  CHECK-NEXT:     spec.require profit %[[LARGE]], "there is enough work"
//  CHECK-NEXT:     %[[OK:.+]] = spec.satisfies #[[$ORDERED]][%[[M]], %[[N]]]
//  CHECK-NEXT:     spec.require %[[OK]], "m is from 1 to n"
//  CHECK-NEXT:   } original {
//  CHECK-NEXT:   }
func.func @requirements(%large: i1, %m: index, %n: index) {
  spec.version {
    spec.require profit %large, "there is enough work"
    %ok = spec.satisfies affine_set<()[m, n] : (m >= 1, n >= m)>[%m, %n]
    spec.require %ok, "m is from 1 to n"
    spec.yield
  } original {
  }
  return
}

// Views keep the order of their operands, and can be tested.
// CHECK-LABEL: func @views_and_their_tests
//  CHECK-SAME:     (%[[P:.+]]: !llvm.ptr, %[[LO:.+]]: index, %[[HI:.+]]: index, %[[N:.+]]: index)
//       CHECK:   %[[A:.+]] = spec.view %[[P]][%[[LO]], %c1] to [%[[HI]], %[[N]]] by [%[[N]], %c1] align 4 : memref<?x?xf32, strided<[?, 1]>>
//  CHECK-NEXT:   %[[B:.+]] = spec.view opaque %[[P]][%[[LO]]] to [%[[HI]]] by [%c1] align 16 : memref<?xf32, strided<[1]>>
//  CHECK-NEXT:   spec.distinct %[[A]] : memref<?x?xf32, strided<[?, 1]>>
//  CHECK-NEXT:   spec.disjoint %[[A]], %[[B]] : memref<?x?xf32, strided<[?, 1]>>, memref<?xf32, strided<[1]>>
func.func @views_and_their_tests(%p: !llvm.ptr, %lo: index, %hi: index, %n: index) {
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%lo, %c1] to [%hi, %n] by [%n, %c1] align 4 : !grid
    %b = spec.view opaque %p[%lo] to [%hi] by [%c1] align 16 : !row
    %distinct = spec.distinct %a : !grid
    %disjoint = spec.disjoint %a, %b : !grid, !row
  } original {
  }
  return
}

// As in C, a view may be of one variable, hold pointers, or run backwards.
// CHECK-LABEL: func @unusual_views
//       CHECK:   spec.view %{{.+}}[] to [] by [] align 1 : memref<i8>
//  CHECK-NEXT:   spec.view {{.+}} by [%c-2] align 8 : memref<?x!llvm.ptr, strided<[-2]>>
func.func @unusual_views(%p: !llvm.ptr, %n: index) {
  %back = arith.constant -2 : index
  spec.version {
    %one = spec.view %p[] to [] by [] align 1 : memref<i8>
    %rows = spec.view %p[%n] to [%n] by [%back] align 8
        : memref<?x!llvm.ptr, strided<[-2]>>
  } original {
  }
  return
}

// Loops carry requests, and a buffer may stand inside one. A value loaded in
// the version is a valid bound, since the version is an affine scope.
// CHECK-LABEL: func @requests_and_scratch
//       CHECK:   spec.scratch : memref<4x8xf32>
//  CHECK-NEXT:   } {spec.jam = 64 : i64, spec.lanes = 1024 : i64, spec.pack}
func.func @requests_and_scratch(%p: !llvm.ptr, %again: index) {
  affine.for %t = 0 to %again {
    spec.version {
      %loaded = llvm.load %p : !llvm.ptr -> i64
      %n = arith.index_cast %loaded : i64 to index
      affine.for %i = 0 to %n {
        %buffer = spec.scratch : memref<4x8xf32>
      } {spec.jam = 64, spec.lanes = 1024, spec.pack}
    } original {
    }
  }
  return
}

}
