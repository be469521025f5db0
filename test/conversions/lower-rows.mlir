// RUN: dspc-opt %s -dspc-lower-views | FileCheck %s --implicit-check-not=spec.view

!rows = memref<?x?xf32, strided<[?, 1]>>

// The first subscript picks a pointer, and the second counts from it.
// CHECK-LABEL: func @element_of_row
//  CHECK-SAME:     (%[[TABLE:.+]]: !llvm.ptr, %[[I:.+]]: index, %[[J:.+]]: index)
//       CHECK:   %[[DOWN:.+]] = arith.index_cast %[[I]]
//       CHECK:   %[[SLOT:.+]] = llvm.getelementptr %[[TABLE]][%[[DOWN]]] {{.+}}, !llvm.ptr
//       CHECK:   %[[ROW:.+]] = llvm.load %[[SLOT]]
//       CHECK:   %[[ACROSS:.+]] = arith.index_cast %[[J]]
//       CHECK:   %[[AT:.+]] = llvm.getelementptr %[[ROW]][%[[ACROSS]]] {{.+}}, f32
//       CHECK:   llvm.load %[[AT]] {{.+}} -> vector<4xf32>
func.func @element_of_row(%table: !llvm.ptr, %i: index, %j: index) {
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view rows %table[%i, %j] to [%i, %j] by [%c1, %c1] align 4 : !rows
    %x = vector.load %a[%i, %j] : !rows, vector<4xf32>
  } original {
  }
  return
}

// Rows are tested in one pass if they are in order, and otherwise in pairs.
// CHECK-LABEL: func @distinct_rows
//       CHECK:   %[[IN_ORDER:.+]] = scf.for
//       CHECK:   scf.if %[[IN_ORDER]]
//       CHECK:   } else {
//       CHECK:     scf.for
//       CHECK:       scf.for
//       CHECK:   spec.require
func.func @distinct_rows(%table: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view rows %table[%c0, %c0] to [%n, %n] by [%c1, %c1] align 4 : !rows
    %ok = spec.distinct %a : !rows
    spec.require %ok, "the rows do not overlap"
  } original {
  }
  return
}
