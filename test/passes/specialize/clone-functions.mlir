// RUN: dspc-opt %s -dspc-clone-functions -split-input-file -verify-diagnostics | FileCheck %s
// RUN: dspc-opt %s --dspc-to-specialized -split-input-file | FileCheck %s --check-prefix=STAGE
// RUN: dspc-opt %s -dspc-clone-functions=max-size=2 -split-input-file 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SIZE
// STAGE: call @f_5_2(%arg0)
//  SIZE: remark: 'f(_, 5, 2)' not cloned: it has {{[0-9]+}} operations, more than

// CHECK-LABEL: func private @f_5_2(%arg0: memref<?xf32>)
//  CHECK-SAME:     spec.clone = #spec.clone<"f" with [unit, 5 : index, 2 : index]>
//       CHECK:   scf.for %[[I:.+]] = %c0 to %c5
//  CHECK-NEXT:     spec.bounds {{.*}}5{{.*}}5
//  CHECK-NEXT:     arith.muli %[[I]], %c2
//   CHECK-NOT: @f(
// expected-remark @below {{the original is removed}}
func.func private @f(%x: memref<?xf32>, %n: index, %stride: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %at = arith.muli %i, %stride : index
    memref.store %zero, %x[%at] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func @caller
//       CHECK:   call @f_5_2(%arg0)
func.func @caller(%x: memref<?xf32>) {
  %c5 = arith.constant 5 : index
  %c2 = arith.constant 2 : index
  // expected-remark @below {{cloned 'f(_, 5, 2)' as 'f_5_2'}}
  call @f(%x, %c5, %c2) : (memref<?xf32>, index, index) -> ()
  return
}

// -----

// The decided branch is gone, also in the llvm dialect and with no result.
// CHECK-LABEL: llvm.func internal @pick_1(%arg0: !llvm.ptr, %arg1: i32)
//   CHECK-NOT:   llvm.cond_br
//   CHECK-NOT:   llvm.load
//       CHECK: llvm.func @pick(
// expected-remark @below {{the original stays}}
llvm.func @pick(%p: !llvm.ptr, %stores: i1, %x: i32) {
  llvm.cond_br %stores, ^store(%x : i32), ^add
^add:
  %old = llvm.load %p : !llvm.ptr -> i32
  %sum = llvm.add %old, %x : i32
  llvm.br ^store(%sum : i32)
^store(%value: i32):
  llvm.store %value, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK: llvm.call @pick_1(%arg0, %arg1)
llvm.func @low_caller(%p: !llvm.ptr, %x: i32) {
  %true = llvm.mlir.constant(true) : i1
  // expected-remark @below {{cloned 'pick(_, 1, _)'}}
  llvm.call @pick(%p, %true, %x) : (!llvm.ptr, i1, i32) -> ()
  llvm.return
}

// -----

// A constant that only meets data settles nothing, and a step cannot be 0.
// CHECK-LABEL: func private @data
//   CHECK-NOT:   spec.clone
func.func private @data(%x: memref<f32>, %value: f32) {
  memref.store %value, %x[] : memref<f32>
  return
}

func.func private @steps(%x: memref<?xf32>, %value: f32, %runs: i1, %step: index) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  scf.if %runs {
    scf.parallel (%i) = (%c0) to (%c9) step (%step) {
      memref.store %value, %x[%i] : memref<?xf32>
    }
  }
  return
}

func.func @declined(%x: memref<f32>, %y: memref<?xf32>, %value: f32, %runs: i1) {
  %one = arith.constant 1.0 : f32
  %c0 = arith.constant 0 : index
  call @data(%x, %one) : (memref<f32>, f32) -> ()
  // expected-remark @below {{not cloned: an op in it does not allow these constants}}
  call @steps(%y, %value, %runs, %c0) : (memref<?xf32>, f32, i1, index) -> ()
  return
}
