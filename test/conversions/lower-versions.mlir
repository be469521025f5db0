// RUN: dspc-opt %s -dspc-lower-versions -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=spec.

// The size test comes before the call, and the other requirements after it.
// Where either fails, the original gives the result.
// CHECK-LABEL: func @size_test_stays_in_line(
//  CHECK-SAME:     %[[LARGE:.+]]: i1, %[[SAFE:.+]]: i1, %[[X:.+]]: f32)
//       CHECK:   %[[TRY:.+]]:2 = scf.execute_region
//  CHECK-NEXT:     cf.cond_br %[[LARGE]], ^[[CALL:.+]], ^
//  CHECK-NEXT:   ^[[CALL]]:
//  CHECK-NEXT:     call @size_test_stays_in_line.fast(%[[SAFE]], %[[X]])
//       CHECK:   scf.if %[[TRY]]#0 -> (f32) {
//  CHECK-NEXT:     scf.yield %[[TRY]]#1
//  CHECK-NEXT:   } else {
//  CHECK-NEXT:     arith.mulf
//       CHECK: func private @size_test_stays_in_line.fast(%[[SAFE:.+]]: i1, %{{.+}}: f32) -> (i1, f32)
//  CHECK-SAME:     "noinline"
//  CHECK-NEXT:   cf.cond_br %[[SAFE]], ^[[WORK:.+]], ^[[REFUSE:.+]]
//  CHECK-NEXT: ^[[WORK]]:
//  CHECK-NEXT:   %[[SUM:.+]] = arith.addf
//       CHECK:   return %true, %[[SUM]]
//  CHECK-NEXT: ^[[REFUSE]]:
//       CHECK:   return %false
func.func @size_test_stays_in_line(%large: i1, %safe: i1, %x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %twice = spec.version -> f32 {
    spec.require profit %large, "there is enough work"
    spec.require %safe, "it is safe"
    %sum = arith.addf %x, %x : f32
    spec.yield %sum : f32
  } original {
    %product = arith.mulf %x, %two : f32
    spec.yield %product : f32
  }
  return %twice : f32
}

// -----

// Nothing was gained, so the caller runs its own loops.
// CHECK-LABEL: func @nest_without_version
//  CHECK-NEXT:   %false = arith.constant false
//  CHECK-NEXT:   llvm.return %false
llvm.func @nest_without_version(%p: !llvm.ptr) -> i1 attributes {spec.nest} {
  %true = arith.constant true
  llvm.store %true, %p : i1, !llvm.ptr
  llvm.return %true : i1
}

// -----

// The caller has the original too, so this copy of it goes. The specialized
// function is compiled for its parent's processor.
// CHECK-LABEL: func @hands_back(
//   CHECK-NOT:   llvm.store
//       CHECK:   llvm.return %false
//   CHECK-NOT:   llvm.store
//       CHECK: func private @hands_back.fast({{.+}} target_cpu = "x86-64-v3"
//       CHECK:   llvm.store %{{.+}} : f32
llvm.func @hands_back(%safe: i1, %x: f32, %bits: i32, %p: !llvm.ptr) -> i1
    attributes {spec.nest, target_cpu = "x86-64-v3"} {
  spec.version {
    spec.require %safe, "it is safe"
    llvm.store %x, %p : f32, !llvm.ptr
  } original {
    llvm.store %bits, %p : i32, !llvm.ptr
  }
  %true = arith.constant true
  llvm.return %true : i1
}

// -----

// The caller would repeat the first store, so the original stays here.
// CHECK-LABEL: func @has_written(
//       CHECK:   scf.if
//       CHECK:   } else {
//  CHECK-NEXT:     llvm.store %{{.+}} : i32
//   CHECK-NOT:   llvm.return %false
//       CHECK:   llvm.return %true
llvm.func @has_written(%safe: i1, %x: f32, %bits: i32, %p: !llvm.ptr) -> i1
    attributes {spec.nest} {
  llvm.store %safe, %p : i1, !llvm.ptr
  spec.version {
    spec.require %safe, "it is safe"
    llvm.store %x, %p : f32, !llvm.ptr
  } original {
    llvm.store %bits, %p : i32, !llvm.ptr
  }
  %true = arith.constant true
  llvm.return %true : i1
}

// -----

// There is no function to call the specialized code from.
// expected-error @below {{must be in a function of the outermost module}}
spec.version {
} original {
}
