// RUN: dspc-opt %s -cse | FileCheck %s

// CHECK-LABEL: func @reads_merge
//       CHECK:   %[[V:.+]] = dsp.load
//  CHECK-NEXT:   return %[[V]], %[[V]]
func.func @reads_merge(%A: !dsp.array<f32>, %i: index) -> (f32, f32) {
  %0 = dsp.load %A[%i] : !dsp.array<f32>
  %1 = dsp.load %A[%i] : !dsp.array<f32>
  return %0, %1 : f32, f32
}

// Another core or a transfer may have written in between.
//   CHECK-LABEL: func @reads_stay_around_barriers_and_waits
// CHECK-COUNT-3:   dsp.load
func.func @reads_stay_around_barriers_and_waits(%A: !dsp.array<f32>, %i: index) {
  dsp.spmd 2 {
    %token = dsp.no_transfer
    %0 = dsp.load %A[%i] : !dsp.array<f32>
    dsp.barrier
    %1 = dsp.load %A[%i] : !dsp.array<f32>
    dsp.dma_wait %token
    %2 = dsp.load %A[%i] : !dsp.array<f32>
    func.call @use(%0, %1, %2) : (f32, f32, f32) -> ()
  }
  return
}
func.func private @use(f32, f32, f32)

//   CHECK-LABEL: func @buffers_stay_distinct
// CHECK-COUNT-2:   dsp.buffer
func.func @buffers_stay_distinct() -> (memref<8xf32>, memref<8xf32>) {
  %0 = dsp.buffer : memref<8xf32>
  %1 = dsp.buffer : memref<8xf32>
  return %0, %1 : memref<8xf32>, memref<8xf32>
}

// Each core has its own number and its own piece, whatever core 0 has found.
// CHECK-LABEL: func @each_core_asks_again
//       CHECK:   dsp.spmd 2
//  CHECK-NEXT:     dsp.core_id
//  CHECK-NEXT:     dsp.piece
//  CHECK-NEXT:     memref.store
dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32>>
func.func @each_core_asks_again(%v: f32) {
  %zero = dsp.core_id
  %first = dsp.piece @A : memref<8xf32>
  memref.store %v, %first[%zero] : memref<8xf32>
  dsp.spmd 2 {
    %id = dsp.core_id
    %own = dsp.piece @A : memref<8xf32>
    memref.store %v, %own[%id] : memref<8xf32>
  }
  return
}
