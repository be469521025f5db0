// RUN: dspc-opt %s -split-input-file -verify-diagnostics

// expected-error @below {{needs to be a module with a machine's name or file}}
module attributes {dsp.machine = 4} {}

// -----

// expected-error @below {{needs to be a module with a positive number}}
module attributes {dsp.cores = 0} {}

// -----

// expected-error @below {{needs to be a function with a positive number}}
func.func private @phase_zero() attributes {dsp.phase = 0}

// -----

// expected-error @below {{needs to be a function for 'dsp.in_place'}}
module attributes {dsp.in_place} {}

// -----

// expected-error @below {{has the unknown attribute 'dsp.core'}}
module attributes {dsp.core = 2} {}

// -----

// expected-error @below {{an array holds integers or floats of whole bytes}}
func.func private @bits(!dsp.array<i1>)

// -----

// expected-error @below {{a piece is a memref of one dimension in a bank}}
dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32, #dsp.external>>

// -----

// expected-error @below {{2 pieces of 8 cannot hold 17 elements}}
dsp.global @A : !dsp.partitioned<17 as 2 x memref<8xf32>>

// -----

// expected-error @below {{needs a partitioned type, or a memref of one dimension}}
dsp.global @A : memref<2x8xf32>

// -----

// expected-error @below {{that is external or remote}}
dsp.global @A : memref<8xf32, #dsp.bank<0>>

// -----

// expected-error @below {{cannot be both partitioned and pinned}}
dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32>> {pinned = "seen"}

// -----

// expected-error @below {{has an image only if it is extern}}
dsp.global @A : memref<8xf32> {image}

// -----

func.func @descriptor_of_nothing() {
  // expected-error @below {{needs a dsp.global called @A}}
  %A = dsp.descriptor @A : !dsp.array<f32>
  return
}

// -----

dsp.global @A : memref<16xf32>
func.func @descriptor_of_other_elements() {
  // expected-error @below {{describes a global by its own elements or by bytes}}
  %A = dsp.descriptor @A : !dsp.array<i32>
  return
}

// -----

dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32>>
func.func @piece_as_large_as_the_array() {
  // expected-error @below {{needs the type 'memref<8xf32>'}}
  %own = dsp.piece @A : memref<16xf32>
  return
}

// -----

func.func @buffer_outside_banks() {
  // expected-error @below {{needs a type in a bank}}
  %buf = dsp.buffer : memref<8xf32, #dsp.external>
  return
}

// -----

func.func @peer_of_shared_memory(%far: memref<8xf32, #dsp.external>, %core: index) {
  // expected-error @below {{needs memory in this core's banks}}
  %peer = dsp.peer %far on %core : memref<8xf32, #dsp.external> to memref<8xf32, #dsp.remote>
  return
}

// -----

func.func @peer_as_own(%own: memref<8xf32>, %core: index) {
  // expected-error @below {{needs the result type 'memref<8xf32, #dsp.remote>'}}
  %peer = dsp.peer %own on %core : memref<8xf32> to memref<8xf32>
  return
}

// -----

func.func @nested_regions() {
  dsp.spmd 2 {
    // expected-error @below {{cannot stand in another}}
    dsp.spmd 2 {
    }
  }
  return
}

// -----

func.func @token_of_core_0(%token: !dsp.token) {
  // expected-error @below {{cannot use a token or the banks of core 0}}
  dsp.spmd 2 {
    dsp.dma_wait %token
  }
  return
}

// -----

func.func @buffer_of_core_0(%i: index) {
  %buf = dsp.buffer : memref<8xf32>
  // expected-error @below {{cannot use a token or the banks of core 0}}
  dsp.spmd 2 {
    %v = memref.load %buf[%i] : memref<8xf32>
  }
  return
}

// -----

func.func @barrier_on_one_core() {
  // expected-error @below {{needs a dsp.spmd around it}}
  dsp.barrier
  return
}

// -----

func.func @get_into_shared_memory(%A: !dsp.array<f32>, %buf: memref<8xf32, #dsp.external>, %n: index) {
  // expected-error @below {{needs a buffer in this core's banks}}
  %t = dsp.dma_get %A[%n] size %n into %buf : !dsp.array<f32>, memref<8xf32, #dsp.external>
  return
}

// -----

func.func @put_of_other_elements(%A: !dsp.array<f32>, %buf: memref<8xi32>, %n: index) {
  // expected-error @below {{needs a buffer with the array's elements}}
  %t = dsp.dma_put %A[%n] size %n from %buf : !dsp.array<f32>, memref<8xi32>
  return
}

// -----

func.func @spaced_without_rows(%A: !dsp.array<f32>, %buf: memref<8xf32>, %n: index) {
  // expected-error @below {{can be spaced only with rows}}
  %t = dsp.dma_put %A[%n] size %n spaced from %buf : !dsp.array<f32>, memref<8xf32>
  return
}

// -----

func.func @more_than_the_buffer(%A: !dsp.array<f32>, %buf: memref<8xf32>, %n: index) {
  %c3 = arith.constant 3 : index
  // expected-error @below {{more than 'memref<8xf32>' holds}}
  %t = dsp.dma_get %A[%n] size %c3 rows %c3 pitch %n into %buf : !dsp.array<f32>, memref<8xf32>
  return
}

// -----

func.func @spaced_past_the_buffer(%A: !dsp.array<f32>, %buf: memref<8xf32>, %n: index) {
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  // expected-error @below {{more than 'memref<8xf32>' holds}}
  %t = dsp.dma_put %A[%n] size %c2 rows %c2 pitch %c7 spaced from %buf : !dsp.array<f32>, memref<8xf32>
  return
}

// -----

func.func @negative_size(%A: !dsp.array<f32>, %buf: memref<8xf32>, %n: index) {
  %minus = arith.constant -1 : index
  // expected-error @below {{moves a negative amount}}
  %t = dsp.dma_get %A[%n] size %minus into %buf : !dsp.array<f32>, memref<8xf32>
  return
}

// -----

func.func @loop_without_a_count(%n: index) {
  // expected-error @below {{needs two arguments}}
  dsp.loop (%first) = %n to %n attributes {cycles = 1.0, trips = 8} {
  }
  return
}

// -----

func.func @loop_in_no_time(%n: index) {
  // expected-error @below {{needs positive estimates}}
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 0.0, trips = 8} {
  }
  return
}

// -----

func.func @nested_loops(%n: index) {
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{cannot stand in another}}
    dsp.loop (%i, %j) = %n to %n attributes {cycles = 1.0, trips = 8} {
    }
  }
  return
}

// -----

func.func @parallel_on_each_core(%n: index) {
  dsp.spmd 2 {
    // expected-error @below {{or be parallel in a dsp.spmd}}
    dsp.loop parallel (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    }
  }
  return
}

// -----

func.func @window_from_the_block(%A: !dsp.array<f32>, %n: index) {
  %c1 = arith.constant 1 : index
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{needs operands from outside the loop}}
    %w:2 = dsp.window read %A[%first] step %c1 size %c1 : !dsp.array<f32>
  }
  return
}

// -----

func.func @window_of_any_size(%A: !dsp.array<f32>, %n: index) {
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{needs a constant, positive size or a limit}}
    %w:2 = dsp.window read %A[%n] step %n size %n : !dsp.array<f32>
  }
  return
}

// -----

func.func @moving_reduction(%A: !dsp.array<f32>, %n: index) {
  %c1 = arith.constant 1 : index
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{needs a step of 0 and one row for this access}}
    %w:2 = dsp.window add %A[%n] step %c1 size %c1 : !dsp.array<f32>
  }
  return
}

// -----

func.func @xor_of_floats(%A: !dsp.array<f32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{can only add or multiply floats}}
    %w:2 = dsp.window xor %A[%n] step %c0 size %c1 : !dsp.array<f32>
  }
  return
}

// -----

dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32>>
func.func @columns_of_pieces(%n: index) {
  %c1 = arith.constant 1 : index
  %A = dsp.descriptor @A : !dsp.array<f32>
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{has rows only in a contiguous array}}
    %w:2 = dsp.window read %A[%n] step %c1 size %c1 rows %c1 pitch %n : !dsp.array<f32>
  }
  return
}

// -----

func.func @overlapping_writes(%A: !dsp.array<f32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 8} {
    // expected-error @below {{needs a step as long as the run that it writes}}
    %w:2 = dsp.window write %A[%n] step %c1 size %c2 : !dsp.array<f32>
  }
  return
}
