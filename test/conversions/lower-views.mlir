// RUN: dspc-opt %s -dspc-lower-views -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=inbounds --implicit-check-not=nuw \
// RUN:       --implicit-check-not=memref --implicit-check-not=spec.view

// An address takes one step per dimension and promises nothing, since a
// subscript may be negative. The access has the view's alignment, not its type's.
// CHECK-LABEL: func @element_of_matrix
//  CHECK-SAME:     (%[[P:.+]]: !llvm.ptr, %[[I:.+]]: index, %[[J:.+]]: index, %[[N:.+]]: index)
//       CHECK:   %[[ROWS:.+]] = arith.muli %[[I]], %[[N]] : index
//  CHECK-NEXT:   %[[DOWN:.+]] = arith.index_cast %[[ROWS]] : index to i64
//  CHECK-NEXT:   %[[ROW:.+]] = llvm.getelementptr %[[P]][%[[DOWN]]] {{.+}}, f64
//  CHECK-NEXT:   %[[ACROSS:.+]] = arith.index_cast %[[J]] : index to i64
//  CHECK-NEXT:   %[[AT:.+]] = llvm.getelementptr %[[ROW]][%[[ACROSS]]] {{.+}}, f64
//  CHECK-NEXT:   llvm.load %[[AT]] {{.+}}alignment = 2 : i64
!grid = memref<?x?xf64, strided<[?, 1]>>
func.func @element_of_matrix(%p: !llvm.ptr, %i: index, %j: index, %n: index) {
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%i, %j] to [%i, %j] by [%n, %c1] align 2 : !grid
    %x = memref.load %a[%i, %j] : !grid
  } original {
  }
  return
}

// -----

// A vector is only as aligned as its elements.
// CHECK-LABEL: func @vectors
//       CHECK:   llvm.load {{.+}}alignment = 4 : i64{{.+}} -> vector<8xf32>
//       CHECK:   llvm.store {{.+}}alignment = 4 : i64{{.+}} : vector<8xf32>
//       CHECK:   llvm.intr.masked.load {{.+}} {alignment = 4 : i32}
//       CHECK:   llvm.intr.masked.store {{.+}} {alignment = 4 : i32}
!row = memref<?xf32, strided<[1]>>
func.func @vectors(%p: !llvm.ptr, %i: index, %n: index, %mask: vector<8xi1>) {
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%i] to [%n] by [%c1] align 4 : !row
    %x = vector.load %a[%i] : !row, vector<8xf32>
    vector.store %x, %a[%i] : !row, vector<8xf32>
    %y = vector.maskedload %a[%n], %mask, %x
        : !row, vector<8xi1>, vector<8xf32> into vector<8xf32>
    vector.maskedstore %a[%n], %mask, %y : !row, vector<8xi1>, vector<8xf32>
  } original {
  }
  return
}

// -----

// The written array overlaps no other; the two that are only read may overlap.
// CHECK-LABEL: func @alias_scopes
//       CHECK:   llvm.load {{.+}} {alias_scopes = [#[[A:[a-z_0-9]+]]], {{.+}} noalias_scopes = [#[[C:[a-z_0-9]+]]]}
//       CHECK:   llvm.load {{.+}} {alias_scopes = [#[[B:[a-z_0-9]+]]], {{.+}} noalias_scopes = [#[[C]]]}
//       CHECK:   llvm.store {{.+}} {alias_scopes = [#[[C]]], {{.+}} noalias_scopes = [#[[A]], #[[B]]]}
func.func @alias_scopes(%p: !llvm.ptr, %q: !llvm.ptr, %r: !llvm.ptr) {
  spec.version {
    %a = spec.view %p[] to [] by [] align 4 : memref<f32>
    %b = spec.view %q[] to [] by [] align 4 : memref<f32>
    %c = spec.view %r[] to [] by [] align 4 : memref<f32>
    %x = memref.load %a[] : memref<f32>
    %y = memref.load %b[] : memref<f32>
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %c[] : memref<f32>
  } original {
  }
  return
}

// -----

// LLVM cannot see through an empty asm to a constant table.
// CHECK-LABEL: func @opaque_view
//       CHECK:   %[[HIDDEN:.+]] = llvm.inline_asm {{.*}}"", "=r,0" %arg0
//  CHECK-NEXT:   llvm.load %[[HIDDEN]]
func.func @opaque_view(%p: !llvm.ptr) {
  spec.version {
    %a = spec.view opaque %p[] to [] by [] align 4 : memref<f32>
    %x = memref.load %a[] : memref<f32>
  } original {
  }
  return
}

// -----

// A buffer is allocated once, outside the loop, and lives for one iteration.
// CHECK-LABEL: func @scratch_in_loop
//       CHECK:   %[[BUFFER:.+]] = llvm.alloca %c32_i64 x f32 {alignment = 64 : i64}
//       CHECK:   scf.for
//  CHECK-NEXT:     llvm.intr.lifetime.start %[[BUFFER]]
//       CHECK:     llvm.store
//  CHECK-NEXT:     llvm.intr.lifetime.end %[[BUFFER]]
func.func @scratch_in_loop(%x: f32, %first: index, %end: index, %step: index) {
  spec.version {
    scf.for %i = %first to %end step %step {
      %buffer = spec.scratch : memref<4x8xf32>
      memref.store %x, %buffer[%first, %i] : memref<4x8xf32>
    }
  } original {
  }
  return
}

// -----

// Each constraint becomes a signed comparison with 0.
// CHECK-LABEL: func @constraints
//       CHECK:   %[[POSITIVE:.+]] = arith.cmpi sge, %arg0, %c0
//       CHECK:   %[[ZERO:.+]] = arith.cmpi eq, %arg1, %c0
//  CHECK-NEXT:   %[[BOTH:.+]] = arith.andi %[[ZERO]], %[[POSITIVE]]
//  CHECK-NEXT:   return %[[BOTH]]
func.func @constraints(%m: index, %n: index) -> i1 {
  %ok = spec.satisfies affine_set<()[m, n] : (m >= 0, n == 0)>[%m, %n]
  return %ok : i1
}

// -----

// Accesses must have been through lower-affine.
func.func @still_affine(%p: !llvm.ptr) {
  spec.version {
    %a = spec.view %p[] to [] by [] align 4 : memref<f32>
    // expected-error @below {{cannot be lowered on a spec view}}
    %x = affine.load %a[] : memref<f32>
  } original {
  }
  return
}
