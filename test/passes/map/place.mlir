// RUN: dspc-opt %s -dsp-place | FileCheck %s
// RUN: dspc-opt %s -dsp-place=force | FileCheck %s --check-prefix=FORCED

// FORCED-NOT: dsp.in_place

module attributes {dsp.machine = "octo-tile"} {

// CHECK: @small : memref<100xi32, #dsp.remote>
// CHECK: @large : memref<100000xi32, #dsp.external>
// CHECK: @sent_away : memref<4xi32, #dsp.external>
dsp.global @small : memref<100xi32>
dsp.global @large : memref<100000xi32>
dsp.global @sent_away : memref<4xi32, #dsp.external>

// CHECK: func @at_hand() attributes {dsp.in_place, dsp.phase = 1
func.func @at_hand() attributes {dsp.phase = 1} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  %array = dsp.descriptor @small : !dsp.array<i32>
  dsp.loop (%first, %count) = %c0 to %n attributes {cycles = 10.0, trips = 100} {
    %0:2 = dsp.window read %array[%c0] step %c1 size %c1 : !dsp.array<i32>
  }
  return
}

// CHECK: func @needs_transfers() attributes {dsp.phase = 2
func.func @needs_transfers() attributes {dsp.phase = 2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %array = dsp.descriptor @large : !dsp.array<i32>
  dsp.loop (%first, %count) = %c0 to %n attributes {cycles = 10.0, trips = 100000} {
    %0:2 = dsp.window read %array[%c0] step %c1 size %c1 : !dsp.array<i32>
  }
  return
}

}
