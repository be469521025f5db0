// RUN: dspc-opt %s -dspc-select-versions -verify-diagnostics | FileCheck %s

func.func private @work(i32)

// The version that is hardly faster than the general one goes.
// CHECK-LABEL: func @against_general
//       CHECK:   call @work(%c1_i32)
//   CHECK-NOT:   call @work(%c2_i32)
//       CHECK:   call @work(%arg0)
func.func @against_general(%x: i32) {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  spec.version {
    func.call @work(%c1) : (i32) -> ()
  } original {
    // expected-remark @below {{dropped this version}}
    spec.version {
      func.call @work(%c2) : (i32) -> ()
    } original {
      spec.version {
        func.call @work(%x) : (i32) -> ()
      } original {
      } {cycles = 10.0}
    } {cycles = 9.0, when = "'x' is 2"}
  } {cycles = 5.0, when = "'x' is 1"}
  return
}

// With no general version, there is nothing to beat.
// CHECK-LABEL: func @alone
//       CHECK:   when = "'x' is 1"
func.func @alone(%x: i32) {
  %c1 = arith.constant 1 : i32
  spec.version {
    func.call @work(%c1) : (i32) -> ()
  } original {
    func.call @work(%x) : (i32) -> ()
  } {cycles = 900.0, when = "'x' is 1"}
  return
}
