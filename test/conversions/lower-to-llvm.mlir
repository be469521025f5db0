// RUN: dspc-opt %s -dspc-lower-to-llvm -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=spec.target

// Constants are left for LLVM to fold, and fmuladd stays one op.
// CHECK-LABEL: llvm.func @nothing_is_folded
//       CHECK:   %[[THIRD:.+]] = llvm.fdiv
//  CHECK-NEXT:   %[[RESULT:.+]] = llvm.intr.fmuladd(%[[THIRD]],
//  CHECK-NEXT:   llvm.return %[[RESULT]]
func.func @nothing_is_folded() -> f32 {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %third = arith.divf %one, %three : f32
  %result = llvm.intr.fmuladd(%third, %three, %one) : (f32, f32, f32) -> f32
  return %result : f32
}

// -----

// A loop keeps its annotation and the signedness of its test. The target has
// served its purpose.
//       CHECK: #[[$ONCE:.+]] = #llvm.loop_annotation<unroll
// CHECK-LABEL: llvm.func @annotated_loop
//       CHECK:   llvm.icmp "ult" {{.+}} : i64
//       CHECK:   loop_annotation = #[[$ONCE]]
#once = #llvm.loop_annotation<unroll = <disable = true>>
#sse2 = #spec.target<vector_bits = 128, registers = 16, l1 = 32768, l2 = 262144,
                     masked_bits = 0, fma = false>
func.func @annotated_loop(%first: index, %end: index, %step: index)
    attributes {spec.target = #sse2} {
  scf.for unsigned %i = %first to %end step %step {
  } {loop_annotation = #once}
  return
}

// -----

// An index is as wide as a pointer.
// CHECK-LABEL: llvm.func @narrow_pointers(%{{.+}}: i32) -> i32
//  CHECK-NEXT:   llvm.add {{.+}} : i32
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>>} {
  func.func @narrow_pointers(%n: index) -> index {
    %twice = arith.addi %n, %n : index
    return %twice : index
  }
}

// -----

// Versions must have been lowered before.
func.func @version_remains() {
  // expected-error @below {{failed to legalize operation 'spec.version'}}
  spec.version {
  } original {
  }
  return
}
