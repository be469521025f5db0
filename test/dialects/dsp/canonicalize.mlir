// RUN: dspc-opt %s -canonicalize | FileCheck %s

func.func private @work(index)

// One core needs no fork and no barrier, and knows its number.
// CHECK-LABEL: func @region_of_one_core
//  CHECK-NEXT:   %[[ZERO:.+]] = arith.constant 0
//  CHECK-NEXT:   call @work(%[[ZERO]])
//  CHECK-NEXT:   call @work(%[[ZERO]])
//  CHECK-NEXT:   return
func.func @region_of_one_core() {
  dsp.spmd 1 {
    %id = dsp.core_id
    func.call @work(%id) : (index) -> ()
    dsp.barrier
    func.call @work(%id) : (index) -> ()
  }
  return
}

// A join and a fork become a barrier.
// CHECK-LABEL: func @neighbours_merge
//  CHECK-SAME:   (%[[A:.+]]: index, %[[B:.+]]: index)
//  CHECK-NEXT:   dsp.spmd 4
//  CHECK-NEXT:     call @work(%[[A]])
//  CHECK-NEXT:     dsp.barrier
//  CHECK-NEXT:     call @work(%[[B]])
//   CHECK-NOT:   dsp.spmd
func.func @neighbours_merge(%a: index, %b: index) {
  dsp.spmd 4 { func.call @work(%a) : (index) -> () }
  dsp.spmd 4 { func.call @work(%b) : (index) -> () }
  return
}

// Not around work of core 0, nor for different cores.
//   CHECK-LABEL: func @neighbours_stay_apart
// CHECK-COUNT-2:   dsp.spmd 4
//         CHECK:   dsp.spmd 2
func.func @neighbours_stay_apart(%a: index) {
  dsp.spmd 4 { func.call @work(%a) : (index) -> () }
  call @work(%a) : (index) -> ()
  dsp.spmd 4 { func.call @work(%a) : (index) -> () }
  dsp.spmd 2 { func.call @work(%a) : (index) -> () }
  return
}

// The fork, the join and another barrier order as much.
// CHECK-LABEL: func @needless_barriers
//  CHECK-NEXT:   dsp.spmd 4
//  CHECK-NEXT:     call @work
//  CHECK-NEXT:     dsp.barrier
//  CHECK-NEXT:     call @work
//  CHECK-NEXT:   }
func.func @needless_barriers(%a: index) {
  dsp.spmd 4 {
    dsp.barrier
    func.call @work(%a) : (index) -> ()
    dsp.barrier
    dsp.barrier
    func.call @work(%a) : (index) -> ()
    dsp.barrier
  }
  return
}

// No other core sees this buffer.
// CHECK-LABEL: func @barrier_after_private_work
//   CHECK-NOT:   dsp.barrier
func.func @barrier_after_private_work(%i: index, %v: i32, %A: !dsp.array<i32>) {
  dsp.spmd 4 {
    %buf = dsp.buffer : memref<8xi32>
    memref.store %v, %buf[%i] : memref<8xi32>
    dsp.barrier
    %w = memref.load %buf[%i] : memref<8xi32>
    %id = dsp.core_id
    dsp.store %w, %A[%id] : !dsp.array<i32>
  }
  return
}

// CHECK-LABEL: func @barrier_before_a_peer_reads
//       CHECK:   memref.store
//  CHECK-NEXT:   dsp.barrier
func.func @barrier_before_a_peer_reads(%i: index, %v: i32, %A: !dsp.array<i32>) {
  dsp.spmd 4 {
    %buf = dsp.buffer : memref<8xi32>
    memref.store %v, %buf[%i] : memref<8xi32>
    dsp.barrier
    %peer = dsp.peer %buf on %i : memref<8xi32> to memref<8xi32, #dsp.remote>
    %w = memref.load %peer[%i] : memref<8xi32, #dsp.remote>
    %id = dsp.core_id
    dsp.store %w, %A[%id] : !dsp.array<i32>
  }
  return
}

// It orders one round before the next.
// CHECK-LABEL: func @barrier_at_the_end_of_a_loop
//       CHECK:   call @work
//  CHECK-NEXT:   dsp.barrier
func.func @barrier_at_the_end_of_a_loop(%from: index, %to: index, %by: index) {
  dsp.spmd 4 {
    scf.for %round = %from to %to step %by {
      func.call @work(%round) : (index) -> ()
      dsp.barrier
    }
  }
  return
}

// Rows that touch, and a single row, are one run.
// CHECK-LABEL: func @rows_become_a_run
//       CHECK:   dsp.dma_get %{{.+}} size %c8 into
//       CHECK:   dsp.dma_put %{{.+}} size %c4 from
//       CHECK:   dsp.dma_get %{{.+}} size %c2 rows %c2 pitch %c4 into
func.func @rows_become_a_run(%A: !dsp.array<f32>, %buf: memref<8xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %0 = dsp.dma_get %A[%n] size %c4 rows %c2 pitch %c4 into %buf : !dsp.array<f32>, memref<8xf32>
  %1 = dsp.dma_put %A[%n] size %c4 rows %c1 pitch %n from %buf : !dsp.array<f32>, memref<8xf32>
  %2 = dsp.dma_get %A[%n] size %c2 rows %c2 pitch %c4 into %buf : !dsp.array<f32>, memref<8xf32>
  return
}

// CHECK-LABEL: func @needless_waits
//  CHECK-SAME:   (%[[TOKEN:.+]]: !dsp.token)
//  CHECK-NEXT:   dsp.dma_wait %[[TOKEN]]
//  CHECK-NEXT:   return
func.func @needless_waits(%token: !dsp.token) {
  %none = dsp.no_transfer
  dsp.dma_wait %none
  dsp.dma_wait %token
  dsp.dma_wait %token
  return
}
