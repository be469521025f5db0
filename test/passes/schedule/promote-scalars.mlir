// RUN: dspc-opt %s -dspc-promote-scalars --mlir-print-local-scope | FileCheck %s

!row = memref<?xf32, strided<[1]>>

// The loop reads only other elements of the array, so a[0] stays in a register.
// CHECK-LABEL: func @sum_in_register
//   CHECK-NOT:   affine.if
//       CHECK:   %[[START:.+]] = affine.load %[[A:.+]][0]
//  CHECK-NEXT:   %[[TOTAL:.+]] = affine.for %[[K:.+]] = 1 to 100 iter_args(%[[SUM:.+]] = %[[START]])
//  CHECK-NEXT:     %[[X:.+]] = affine.load %[[A]][%[[K]]]
//  CHECK-NEXT:     %[[NEXT:.+]] = arith.addf %[[SUM]], %[[X]]
//  CHECK-NEXT:     affine.yield %[[NEXT]]
//  CHECK-NEXT:   }
//  CHECK-NEXT:   affine.store %[[TOTAL]], %[[A]][0]
func.func @sum_in_register(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %k = 1 to 100 {
      %sum = affine.load %a[0] : !row
      %x = affine.load %a[%k] : !row
      %next = arith.addf %sum, %x : f32
      affine.store %next, %a[0] : !row
    }
  } original {
  }
  return
}

// An empty loop makes no access, so neither may its replacement.
// CHECK-LABEL: func @loop_may_be_empty
//       CHECK:   affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%arg1] {
//  CHECK-NEXT:     affine.load
//  CHECK-NEXT:     %[[LAST:.+]] = affine.for
//       CHECK:     affine.store %[[LAST]]
//  CHECK-NEXT:   }
//  CHECK-NEXT: } original {
func.func @loop_may_be_empty(%p: !llvm.ptr, %n: index) {
  spec.version {
    %a = spec.view %p[] to [] by [] align 4 : memref<f32>
    affine.for %k = 0 to %n {
      %x = affine.load %a[] : memref<f32>
      %square = arith.mulf %x, %x : f32
      affine.store %square, %a[] : memref<f32>
    }
  } original {
  }
  return
}

// The guard has shown that the loop is entered.
// CHECK-LABEL: func @guard_knows_better
//   CHECK-NOT:   affine.if
//       CHECK:   iter_args
func.func @guard_knows_better(%p: !llvm.ptr, %n: index) {
  spec.version {
    %entered = spec.satisfies affine_set<()[n] : (n >= 1)>[%n]
    spec.require %entered, "the loop is entered"
    %a = spec.view %p[] to [] by [] align 4 : memref<f32>
    affine.for %k = 0 to %n {
      %x = affine.load %a[] : memref<f32>
      %square = arith.mulf %x, %x : f32
      affine.store %square, %a[] : memref<f32>
    }
  } original {
  }
  return
}

// When k is 50, the other load must see the sum so far.
// CHECK-LABEL: func @another_access_reaches_it
//       CHECK:   affine.for %{{.+}} = 0 to 100 {
//  CHECK-NEXT:     affine.load %{{.+}}[50]
func.func @another_access_reaches_it(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %k = 0 to 100 {
      %sum = affine.load %a[50] : !row
      %x = affine.load %a[%k] : !row
      %next = arith.addf %sum, %x : f32
      affine.store %next, %a[50] : !row
    }
  } original {
  }
  return
}

// A store after the loop would write where the source may not.
// CHECK-LABEL: func @store_is_conditional
//       CHECK:   affine.for %{{.+}} = 0 to 100 {
//  CHECK-NEXT:     scf.if
//  CHECK-NEXT:       affine.store
//   CHECK-NOT:   affine.store
func.func @store_is_conditional(%p: !llvm.ptr, %x: f32, %flag: i1) {
  spec.version {
    %a = spec.view %p[] to [] by [] align 4 : memref<f32>
    affine.for %k = 0 to 100 {
      scf.if %flag {
        affine.store %x, %a[] : memref<f32>
      }
    }
  } original {
  }
  return
}
