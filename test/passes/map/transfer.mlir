// RUN: dspc-opt %s -dsp-transfer -verify-diagnostics | FileCheck %s
// RUN: dspc-opt %s -dsp-transfer=dma=false | FileCheck %s --check-prefix=COPY

module attributes {dsp.machine = "octo-tile"} {

dsp.global @in : memref<100008xi32, #dsp.external>
dsp.global @out : memref<100000xi32, #dsp.external>
dsp.global @taps : memref<8xi32, #dsp.external>
dsp.global @A : !dsp.partitioned<64 as 8 x memref<8xi32>>
func.func private @body(!llvm.ptr)

// The table comes once. The next tile is on its way while the body runs, and
// the two sets of buffers lie in different banks.
//   CHECK-LABEL: func @stream
//     CHECK-DAG:   %[[IN:.+]] = dsp.descriptor @in
//     CHECK-DAG:   %[[OUT:.+]] = dsp.descriptor @out
//     CHECK-DAG:   %[[TAPS:.+]] = dsp.descriptor @taps
// CHECK-COUNT-2:   dsp.buffer : memref<{{.+}}, #dsp.bank<0>>
// CHECK-COUNT-2:   dsp.buffer : memref<{{.+}}, #dsp.bank<1>>
//         CHECK:   dsp.dma_get %[[TAPS]]
//         CHECK:   dsp.dma_get %[[IN]]
//         CHECK:   scf.for
//    CHECK-NEXT:     dsp.dma_wait
//         CHECK:     scf.if
//         CHECK:       dsp.dma_get %[[IN]]
//     CHECK-NOT:     dsp.dma_wait
//         CHECK:     call @body
//         CHECK:     dsp.dma_put %[[OUT]]
//    CHECK-NEXT:     scf.yield
//         CHECK:   dsp.dma_wait
//    COPY-LABEL: func @stream
//      COPY-NOT:   dsp.dma_
//          COPY:   call @body
func.func @stream() attributes {dsp.phase = 1} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %n = arith.constant 100000 : index
  %in = dsp.descriptor @in : !dsp.array<i32>
  %out = dsp.descriptor @out : !dsp.array<i32>
  %taps = dsp.descriptor @taps : !dsp.array<i32>
  // expected-remark-re @below {{moves 'in', 'out', 'taps' through the banks by DMA, for {{[0-9]+}} iterations at a time, with two buffers}}
  dsp.loop (%first, %count) = %c0 to %n attributes {cycles = 20.0, trips = 100000} {
    %0:2 = dsp.window read %in[%c0] step %c1 size %c8 : !dsp.array<i32>
    %1:2 = dsp.window write %out[%c0] step %c1 size %c1 : !dsp.array<i32>
    %2:2 = dsp.window read %taps[%c0] step %c0 size %c8 : !dsp.array<i32>
    func.call @body(%0#0) : (!llvm.ptr) -> ()
  }
  return
}

// Columns come by 2-D DMA, and a write-back leaves the gaps alone.
// CHECK-LABEL: func @columns_and_gaps
//       CHECK:   dsp.dma_get %{{.+}} rows %c8 pitch %c1000 into
//       CHECK:   call @body
//       CHECK:   dsp.dma_put %{{.+}} size %c1 rows %{{.+}} pitch %c8 spaced from
func.func @columns_and_gaps() attributes {dsp.phase = 2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %n = arith.constant 1000 : index
  %in = dsp.descriptor @in : !dsp.array<i32>
  %out = dsp.descriptor @out : !dsp.array<i32>
  // expected-remark @below {{moves 'in', 'out' through the banks}}
  dsp.loop (%first, %count) = %c0 to %n attributes {cycles = 50.0, trips = 1000} {
    %0:2 = dsp.window read %in[%c0] step %c1 size %c1 rows %c8 pitch %n : !dsp.array<i32>
    %1:2 = dsp.window write %out[%c0] step %c8 size %c1 : !dsp.array<i32>
    func.call @body(%0#0) : (!llvm.ptr) -> ()
  }
  return
}

// A range is fetched only if it does not lie in the core's own piece.
// CHECK-LABEL: func @perhaps_own
//       CHECK:   %[[OWN:.+]], %[[THERE:.+]] = dsp.locate
//       CHECK:   %[[FAR:.+]] = arith.xori %[[OWN]]
//       CHECK:   scf.if %[[FAR]]
//       CHECK:     dsp.dma_get %
//       CHECK:   } else {
//  CHECK-NEXT:     scf.yield %[[THERE]]
//  COPY-LABEL: func @perhaps_own
//        COPY:   dsp.dma_get by_core
func.func @perhaps_own(%at: index) attributes {dsp.phase = 3} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %A = dsp.descriptor @A : !dsp.array<i32>
  // expected-remark @below {{moves 'A' through the banks}}
  dsp.loop (%first, %count) = %c0 to %c4 attributes {cycles = 5.0, trips = 4} {
    %0:2 = dsp.window read %A[%at] step %c1 size %c1 : !dsp.array<i32>
    func.call @body(%0#0) : (!llvm.ptr) -> ()
  }
  return
}

// CHECK-LABEL: func @in_place
//   CHECK-NOT:   dsp.buffer
//       CHECK:   %{{.+}}, %[[THERE:.+]] = dsp.locate
//  CHECK-NEXT:   call @body(%[[THERE]])
func.func @in_place() attributes {dsp.in_place, dsp.phase = 4} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %in = dsp.descriptor @in : !dsp.array<i32>
  dsp.loop (%first, %count) = %c0 to %c4 attributes {cycles = 5.0, trips = 4} {
    %0:2 = dsp.window read %in[%c0] step %c1 size %c1 : !dsp.array<i32>
    func.call @body(%0#0) : (!llvm.ptr) -> ()
  }
  return
}

}
