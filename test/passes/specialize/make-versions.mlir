// RUN: dspc-opt %s -dspc-make-versions -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=spec.candidate
// RUN: dspc-opt %s -dspc-make-versions -dspc-raise-to-affine -split-input-file \
// RUN:   | FileCheck %s --check-prefix=AFFINE

// for (i = 0; i < n; i += step) p[i * stride] = x;
// CHECK-LABEL: func internal @stride_and_step
//       CHECK:   spec.version {
//       CHECK:     %[[STRIDE:.+]] = arith.cmpi eq, %arg3, %c3_i64
//  CHECK-NEXT:     spec.expect %[[STRIDE]]
//       CHECK:     %[[STEP:.+]] = arith.cmpi eq, %arg4, %c2_i64
//  CHECK-NEXT:     spec.expect %[[STEP]]
//       CHECK:       arith.muli %{{.+}}, %c2_i64
//       CHECK:   } original {
//  CHECK-NEXT:     spec.version {
//       CHECK:     } original {
//  CHECK-NEXT:       scf.for
//  CHECK-NEXT:         arith.muli %{{.+}}, %arg4
//       CHECK:     } {enabling, when = "'step' is 1"}
//  CHECK-NEXT:   } {enabling, when = "'stride' is 3 and 'step' is 2"}

// AFFINE-LABEL: func internal @stride_and_step
//       AFFINE:   spec.require %{{.+}}, "'stride' is as expected"
//       AFFINE:   spec.require %{{.+}}, "'step' is as expected"
//       AFFINE:   %[[P:.+]] = spec.view %arg0
//       AFFINE:   affine.for %[[I:.+]] = 0 to
//  AFFINE-NEXT:     affine.store %arg1, %[[P]][%[[I]] * 6]
llvm.func internal @stride_and_step(%p: !llvm.ptr, %x: f32, %n: i64,
    %stride: i64 loc("stride"), %step: i64 loc("step")) -> i1 attributes {spec.nest} {
  spec.candidate %stride in [3, ?] : i64
  spec.candidate %step in [2, 1] {factor} : i64
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %end = arith.maxsi %n, %c0 : i64
  %slack = arith.subi %step, %c1 : i64
  %span = arith.addi %end, %slack : i64
  %count = arith.divui %span, %step : i64
  // expected-remark @below {{made a version of this nest for when 'stride' is 3 and 'step' is 2}}
  // expected-remark @below {{made a version of this nest for when 'step' is 1}}
  scf.for %k = %c0 to %count step %c1 : i64 {
    %i = arith.muli %k, %step : i64
    %offset = arith.muli %i, %stride : i64
    %at = llvm.getelementptr %p[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, f32
    llvm.store %x, %at : f32, !llvm.ptr
  }
  %true = arith.constant true
  llvm.return %true : i1
}

// -----

// The copy is only right for a positive step, so -1 gets no version.
// CHECK-LABEL: func internal @refuted
//   CHECK-NOT:   spec.version
llvm.func internal @refuted(%p: !llvm.ptr, %x: f32, %n: i64, %step: i64) -> i1
    attributes {spec.nest} {
  spec.candidate %step in [-1] {factor} : i64
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %k = %c0 to %n step %c1 : i64 {
    %rises = arith.cmpi sgt, %step, %c0 : i64
    spec.expect %rises
    %i = arith.muli %k, %step : i64
    %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
    llvm.store %x, %at : f32, !llvm.ptr
  }
  %true = arith.constant true
  llvm.return %true : i1
}
