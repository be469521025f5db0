// RUN: dspc-opt %s -dsp-assign-banks -split-input-file -verify-diagnostics | FileCheck %s

module attributes {dsp.machine = "quad-dsp"} {
  // CHECK: @A : !dsp.partitioned<40 as 4 x memref<10xi32, #dsp.bank<0>>> {offset = 0 : i64}
  dsp.global @A : !dsp.partitioned<40 as 4 x memref<10xi32>>

  // A buffer outside all phases keeps its room.
  // CHECK-LABEL: func @always
  //  CHECK-NEXT:   dsp.buffer {offset = 48 : i64} : memref<4xi32, #dsp.bank<0>>
  func.func @always() {
    %0 = dsp.buffer : memref<4xi32>
    return
  }

  // CHECK-LABEL: func @first_phase
  //  CHECK-NEXT:   dsp.buffer {offset = 64 : i64}
  //  CHECK-NEXT:   dsp.buffer {offset = 262144 : i64} : memref<8xi32, #dsp.bank<1>>
  func.func @first_phase() attributes {dsp.phase = 1} {
    %0 = dsp.buffer : memref<8xi32>
    %1 = dsp.buffer : memref<8xi32, #dsp.bank<1>>
    return
  }

  // CHECK-LABEL: func @second_phase
  //  CHECK-NEXT:   dsp.buffer {offset = 64 : i64}
  func.func @second_phase() attributes {dsp.phase = 2} {
    %0 = dsp.buffer : memref<100xi32>
    return
  }
}

// -----

module attributes {dsp.machine = "octo-tile"} {
  dsp.global @A : !dsp.partitioned<32768 as 8 x memref<4096xi32>>
  // expected-error @below {{needs 16384 bytes of each core's banks, which have 28160 for buffers and pieces, with 16384 in use}}
  dsp.global @B : !dsp.partitioned<32768 as 8 x memref<4096xi32>>
}

// -----

module attributes {dsp.machine = "octo-tile"} {
  // expected-error @below {{asks for bank 2, but the machine has 2}}
  dsp.global @A : !dsp.partitioned<8 as 2 x memref<4xi32, #dsp.bank<2>>>
}

// -----

module attributes {dsp.machine = "quad-dsp"} {
  dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xi32>> {offset = 0}
  // expected-error @below {{has an offset that is not free}}
  dsp.global @B : !dsp.partitioned<16 as 2 x memref<8xi32>> {offset = 16}
}

// -----

module attributes {dsp.machine = "quad-dsp", dsp.cores = 2} {
  // expected-error @below {{has more pieces than the 2 cores in use}}
  dsp.global @A : !dsp.partitioned<16 as 4 x memref<4xi32>>
}

// -----

// expected-error @below {{the machine has only 4 cores}}
module attributes {dsp.machine = "quad-dsp", dsp.cores = 5} {}

// -----

// expected-error @below {{needs a module with the attribute 'dsp.machine'}}
dsp.global @A : memref<4xi32>
