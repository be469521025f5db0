// RUN: dspc-opt %s -dsp-spmd -verify-diagnostics | FileCheck %s

module attributes {dsp.machine = "quad-dsp"} {

dsp.global @A : !dsp.partitioned<1001 as 4 x memref<251xi32>>
func.func private @body(!llvm.ptr)

// The last strip is shorter. A core's own piece needs no descriptor, and
// nothing needs a division or a barrier.
// CHECK-LABEL: func @own_piece
//   CHECK-NOT:   arith.div
//       CHECK:   dsp.spmd 4 {
//  CHECK-NEXT:     %[[ID:.+]] = dsp.core_id
//  CHECK-NEXT:     %[[FIRST:.+]] = arith.muli %[[ID]], %c251
//  CHECK-NEXT:     %[[NEXT:.+]] = arith.addi %[[FIRST]], %c251
//  CHECK-NEXT:     %[[END:.+]] = arith.minsi %[[NEXT]], %c1001
//  CHECK-NEXT:     dsp.loop (%[[AT:.+]], %{{.+}}) = %[[FIRST]] to %[[END]]
//  CHECK-NEXT:       %[[OWN:.+]] = dsp.piece @A
//  CHECK-NEXT:       %[[INSIDE:.+]] = arith.subi %[[AT]], %[[FIRST]]
//  CHECK-NEXT:       dsp.address %[[OWN]][%[[INSIDE]]]
//   CHECK-NOT:   dsp.barrier
func.func @own_piece() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1001 : index
  %A = dsp.descriptor @A : !dsp.array<i32>
  // expected-remark @below {{shared the loop among 4 cores}}
  dsp.loop parallel (%first, %count) = %c0 to %n attributes {cycles = 10.0, trips = 1001} {
    %a:2 = dsp.window update %A[%c0] step %c1 size %c1 : !dsp.array<i32>
    func.call @body(%a#0) : (!llvm.ptr) -> ()
  }
  return
}

// Each core counts in its own bins. After one barrier, each adds up a quarter.
//   CHECK-LABEL: func @histogram
//         CHECK:   arith.divui
//         CHECK:   dsp.spmd 4 {
//         CHECK:     %[[BINS:.+]] = dsp.buffer : memref<64xi32>
//         CHECK:       memref.store %c0_i32, %[[BINS]]
//         CHECK:     dsp.loop
//         CHECK:       dsp.address %[[BINS]]
//         CHECK:     dsp.barrier
// CHECK-COUNT-4:     dsp.peer %[[BINS]]
//         CHECK:       dsp.store
//     CHECK-NOT:     dsp.barrier
func.func @histogram(%bins: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %all = dsp.wrap %bins : !dsp.array<i32>
  // expected-remark @below {{shared the loop among 4 cores}}
  dsp.loop parallel (%first, %count) = %c0 to %n attributes {cycles = 10.0, trips = 10000} {
    %own:2 = dsp.window add %all[%c0] step %c0 size %c64 : !dsp.array<i32>
    func.call @body(%own#0) : (!llvm.ptr) -> ()
  }
  return
}

// Strips of two leave a core with nothing. The core with the last iteration
// writes its copy back.
// CHECK-LABEL: func @private_array
//       CHECK:   dsp.spmd 3 {
//       CHECK:     %[[COPY:.+]] = dsp.buffer : memref<5xi32>
//       CHECK:     arith.cmpi eq, %{{.+}}, %c5
//       CHECK:     scf.if
//  CHECK-NEXT:       dsp.dma_put %{{.+}} from %[[COPY]]
//   CHECK-NOT:     dsp.barrier
func.func @private_array(%line: !llvm.ptr) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %all = dsp.wrap %line : !dsp.array<i32>
  // expected-remark @below {{shared the loop among 3 cores}}
  dsp.loop parallel (%first, %count) = %c0 to %c5 attributes {cycles = 5000.0, trips = 5} {
    %own:2 = dsp.window private %all[%c0] step %c0 size %c5 : !dsp.array<i32>
    func.call @body(%own#0) : (!llvm.ptr) -> ()
  }
  return
}

// CHECK-LABEL: func @shorter_than_a_fork
//   CHECK-NOT:   dsp.spmd
//       CHECK:   dsp.loop (
func.func @shorter_than_a_fork() {
  %c0 = arith.constant 0 : index
  %n = arith.constant 16 : index
  // expected-remark @below {{one is estimated to be as fast}}
  dsp.loop parallel (%first, %count) = %c0 to %n attributes {cycles = 10.0, trips = 16} {
  }
  return
}

}
