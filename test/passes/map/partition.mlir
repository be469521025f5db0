// RUN: dspc-opt %s -dsp-partition -split-input-file -verify-diagnostics | FileCheck %s

// Arrays that are used together are cut at the same iterations. A halo makes
// the pieces a little longer, and a table stays whole.
// CHECK-LABEL: module @filter
//       CHECK: @in : !dsp.partitioned<8009 as 4 x memref<2003xf32>>
//       CHECK: @out : !dsp.partitioned<4001 as 4 x memref<1001xf32>>
//       CHECK: @taps : memref<8xf32>
module @filter attributes {dsp.machine = "quad-dsp"} {
  dsp.global @in : memref<8009xf32>
  dsp.global @out : memref<4001xf32>
  dsp.global @taps : memref<8xf32>
  func.func @decimate() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %n = arith.constant 4001 : index
    %in = dsp.descriptor @in : !dsp.array<f32>
    %out = dsp.descriptor @out : !dsp.array<f32>
    %taps = dsp.descriptor @taps : !dsp.array<f32>
    // expected-remark @below {{partitioned 'in' into 4 pieces of 2003 elements}}
    // expected-remark @below {{partitioned 'out' into 4 pieces of 1001 elements}}
    dsp.loop parallel (%first, %count) = %c0 to %n attributes {cycles = 8.0, trips = 4001} {
      %0:2 = dsp.window read %in[%c0] step %c2 size %c8 : !dsp.array<f32>
      %1:2 = dsp.window write %out[%c0] step %c1 size %c1 : !dsp.array<f32>
      %2:2 = dsp.window read %taps[%c0] step %c0 size %c8 : !dsp.array<f32>
    }
    return
  }
}

// -----

// CHECK-LABEL: module @whole
//   CHECK-NOT: !dsp.partitioned
module @whole attributes {dsp.machine = "octo-tile"} {
  dsp.global @seen : memref<64xi32> {pinned = "a library sees it"}
  dsp.global @matrix : memref<64xi32>
  dsp.global @large : memref<640000xi32>
  dsp.global @slow : memref<64xi32>
  func.func @sweep() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %row = arith.constant 10000 : index
    %seen = dsp.descriptor @seen : !dsp.array<i32>
    %matrix = dsp.descriptor @matrix : !dsp.array<i32>
    %large = dsp.descriptor @large : !dsp.array<i32>
    %slow = dsp.descriptor @slow : !dsp.array<i32>
    // expected-remark @below {{'seen' stays in one piece: a library sees it}}
    // expected-remark @below {{'matrix' stays in one piece: a loop sweeps its columns}}
    // expected-remark @below {{'large' stays in one piece: its pieces do not fit in the banks}}
    // expected-remark @below {{'slow' stays in one piece: transfers are as fast}}
    dsp.loop parallel (%first, %count) = %c0 to %c64 attributes {cycles = 1.0e6, trips = 64} {
      %0:2 = dsp.window read %seen[%c0] step %c1 size %c1 : !dsp.array<i32>
      %1:2 = dsp.window read %matrix[%c0] step %c1 size %c1 : !dsp.array<i32>
      %2:2 = dsp.window read %large[%c0] step %row size %c1 : !dsp.array<i32>
      %3:2 = dsp.window write %slow[%c0] step %c1 size %c1 : !dsp.array<i32>
    }
    dsp.loop (%first, %count) = %c0 to %c8 attributes {cycles = 8.0, trips = 8} {
      %0:2 = dsp.window read %matrix[%c0] step %c1 size %c1 rows %c8 pitch %c8 : !dsp.array<i32>
    }
    return
  }
}
