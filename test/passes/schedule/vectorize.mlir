// RUN: dspc-opt %s -dspc-vectorize -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=spec.lanes

!row = memref<?xf32, strided<[1]>>
!ints = memref<?xi32, strided<[1]>>
!grid = memref<?x?xf32, strided<[?, 1]>>

// Each lane sums one column, in the order of the source.
// CHECK-LABEL: func @outer_loop
//       CHECK:   scf.for %[[J:.+]] = {{.+}} step %c4
//       CHECK:     %[[TOTALS:.+]] = affine.for %[[I:.+]] = 0 to %{{.+}} iter_args(%[[SUMS:.+]] = %{{.+}}) -> (vector<4xf32>)
//       CHECK:       %[[AHEAD:.+]] = arith.addi %[[I]], %c8
//  CHECK-NEXT:       memref.prefetch %{{.+}}[%[[AHEAD]], %[[J]]]
//       CHECK:       %[[X:.+]] = vector.load %{{.+}}[%[[I]], %[[J]]]
//  CHECK-NEXT:       arith.addf %[[SUMS]], %[[X]] : vector<4xf32>
//       CHECK:     vector.store %[[TOTALS]], %{{.+}}[%[[J]]]
func.func @outer_loop(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %sums = spec.view %q[%c0] to [%n] by [%c1] align 4 : !row
    %zero = arith.constant 0.0 : f32
    // expected-remark @below {{4 iterations at a time}}
    affine.for %j = 0 to %n {
      %total = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
        %x = affine.load %a[%i, %j] : !grid
        %next = arith.addf %sum, %x : f32
        affine.yield %next : f32
      }
      affine.store %total, %sums[%j] : !row
    } {spec.lanes = 4}
  } original {
  }
  return
}

// An array that is read backwards is loaded from its last lane, and turned.
// CHECK-LABEL: func @reversed
//       CHECK:   %[[LAST_LANE:.+]] = arith.addi %{{.+}}, %c96
//  CHECK-NEXT:   %[[X:.+]] = vector.load %{{.+}}[%[[LAST_LANE]]]
//  CHECK-NEXT:   %[[TURNED:.+]] = vector.shuffle %[[X]], %[[X]] [3, 2, 1, 0]
//  CHECK-NEXT:   vector.store %[[TURNED]]
func.func @reversed(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    %b = spec.view %q[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{4 iterations at a time}}
    affine.for %i = 0 to 100 {
      %x = affine.load %a[99 - %i] : !row
      affine.store %x, %b[%i] : !row
    } {spec.lanes = 4}
  } original {
  }
  return
}

// Every other element is picked from loads that end at the last of them. They
// are stored one by one, so the gaps stay untouched.
// CHECK-LABEL: func @strided
//         CHECK:   %[[LOW:.+]] = vector.load
//         CHECK:   %[[FIRST:.+]] = vector.shuffle %[[LOW]], %[[LOW]] [4, 6, 2, 3]
//         CHECK:   arith.constant 3 : index
//         CHECK:   %[[HIGH:.+]] = vector.load
//         CHECK:   vector.shuffle %[[FIRST]], %[[HIGH]] [0, 1, 5, 7]
//         CHECK:   arith.negf %{{.+}} : vector<4xf32>
// CHECK-COUNT-4:   vector.extract
//     CHECK-NOT:   vector.store
func.func @strided(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{4 iterations at a time}}
    affine.for %i = 0 to 100 {
      %x = affine.load %a[2 * %i] : !row
      %y = arith.negf %x : f32
      affine.store %y, %a[2 * %i] : !row
    } {spec.lanes = 4}
  } original {
  }
  return
}

// Each lane has its own value of the counter.
// CHECK-LABEL: func @counter_is_data
//       CHECK:   scf.for %[[I:.+]] = {{.+}} step %c4
//   CHECK-DAG:     %[[FIRST:.+]] = vector.broadcast %[[I]]
//   CHECK-DAG:     %[[LANES:.+]] = arith.constant dense<[0, 1, 2, 3]>
//       CHECK:     %[[COUNTERS:.+]] = arith.addi %[[FIRST]], %[[LANES]]
//  CHECK-NEXT:     arith.index_cast %[[COUNTERS]] : vector<4xindex> to vector<4xi32>
func.func @counter_is_data(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !ints
    // expected-remark @below {{4 iterations at a time}}
    affine.for %i = 0 to %n {
      %x = arith.index_cast %i : index to i32
      affine.store %x, %a[%i] : !ints
    } {spec.lanes = 4}
  } original {
  }
  return
}

// A condition becomes a mask. The lanes that are off neither load nor store,
// and they divide by 1.
// CHECK-LABEL: func @guarded_division
//       CHECK:   %[[MASK:.+]] = arith.cmpi ne, %[[DIVISORS:[^,]+]], {{.+}} : vector<4xi32>
//       CHECK:   %[[X:.+]] = vector.maskedload %{{.+}}], %[[MASK]]
//       CHECK:   %[[ONES:.+]] = arith.constant dense<1> : vector<4xi32>
//  CHECK-NEXT:   %[[SAFE:.+]] = arith.select %[[MASK]], %[[DIVISORS]], %[[ONES]]
//  CHECK-NEXT:   %[[Y:.+]] = arith.divsi %[[X]], %[[SAFE]]
//  CHECK-NEXT:   vector.maskedstore %{{.+}}], %[[MASK]], %[[Y]]
func.func @guarded_division(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !ints
    %b = spec.view %q[%c0] to [%n] by [%c1] align 4 : !ints
    %zero = arith.constant 0 : i32
    // expected-remark @below {{4 iterations at a time}}
    affine.for %i = 0 to %n {
      %divisor = affine.load %b[%i] : !ints
      %can = arith.cmpi ne, %divisor, %zero : i32
      scf.if %can {
        %x = affine.load %a[%i] : !ints
        %y = arith.divsi %x, %divisor : i32
        affine.store %y, %a[%i] : !ints
      }
    } {spec.lanes = 4}
  } original {
  }
  return
}

// Each element needs the one before.
// CHECK-LABEL: func @recurrence
//   CHECK-NOT:   vector
func.func @recurrence(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{its iterations depend on each other}}
    affine.for %i = 1 to %n {
      %x = affine.load %a[%i - 1] : !row
      affine.store %x, %a[%i] : !row
    } {spec.lanes = 4}
  } original {
  }
  return
}

// Partial sums would round differently.
// CHECK-LABEL: func @float_sum
//   CHECK-NOT:   vector
func.func @float_sum(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    %zero = arith.constant 0.0 : f32
    // expected-remark @below {{each iteration hands a value to the next}}
    %total = affine.for %i = 1 to %n iter_args(%sum = %zero) -> f32 {
      %x = affine.load %a[%i] : !row
      %next = arith.addf %sum, %x : f32
      affine.yield %next : f32
    } {spec.lanes = 4}
    affine.store %total, %a[0] : !row
  } original {
  }
  return
}

// A subscript that is not affine could name any element.
// CHECK-LABEL: func @opaque_subscript
//   CHECK-NOT:   vector
func.func @opaque_subscript(%p: !llvm.ptr, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    // expected-remark @below {{not all of its loops and accesses are affine}}
    affine.for %i = 0 to %n {
      %at = arith.xori %i, %c1 : index
      memref.store %x, %a[%at] : !row
    } {spec.lanes = 4}
  } original {
  }
  return
}
