// RUN: dspc-opt %s -dspc-lower-versions -split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=spec.expect

// No guard establishes the expectation, so even the version is given up.
// CHECK-LABEL: func @reaches_expectation
//  CHECK-NEXT:   %false = arith.constant false
//  CHECK-NEXT:   llvm.return %false
llvm.func @reaches_expectation(%holds: i1, %x: f32, %p: !llvm.ptr) -> i1
    attributes {spec.nest} {
  spec.version {
    llvm.store %x, %p : f32, !llvm.ptr
  } original {
    llvm.store %x, %p : f32, !llvm.ptr
  }
  spec.expect %holds
  %true = arith.constant true
  llvm.return %true : i1
}

// -----

// An original that is handed back to the caller takes its expectation with it.
// CHECK-LABEL: func @guard_establishes_it
//       CHECK:   call @guard_establishes_it.fast
llvm.func @guard_establishes_it(%holds: i1, %x: f32, %p: !llvm.ptr) -> i1
    attributes {spec.nest} {
  spec.version {
    spec.require %holds, "it is as expected"
    llvm.store %x, %p : f32, !llvm.ptr
  } original {
    spec.expect %holds
    llvm.store %x, %p : f32, !llvm.ptr
  }
  %true = arith.constant true
  llvm.return %true : i1
}

// -----

// After a write the original would have to run here, with its expectation.
// CHECK-LABEL: func @original_would_stay
//  CHECK-NEXT:   %false = arith.constant false
//  CHECK-NEXT:   llvm.return %false
llvm.func @original_would_stay(%holds: i1, %x: f32, %p: !llvm.ptr) -> i1
    attributes {spec.nest} {
  llvm.store %holds, %p : i1, !llvm.ptr
  spec.version {
    spec.require %holds, "it is as expected"
    llvm.store %x, %p : f32, !llvm.ptr
  } original {
    spec.expect %holds
    llvm.store %x, %p : f32, !llvm.ptr
  }
  %true = arith.constant true
  llvm.return %true : i1
}
