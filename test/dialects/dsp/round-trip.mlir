// RUN: dspc-opt %s | dspc-opt | FileCheck %s
// RUN: dspc-opt %s -mlir-print-op-generic | dspc-opt | FileCheck %s
// RUN: dspc-opt %s --emit-bytecode | dspc-opt | FileCheck %s

// CHECK: module attributes {dsp.cores = 2 : i64, dsp.machine = "quad-dsp"}
module attributes {dsp.machine = "quad-dsp", dsp.cores = 2} {

// CHECK: dsp.global @A : !dsp.partitioned<15 as 2 x memref<8xf32, #dsp.bank<1>>> {offset = 262144 : i64}
// CHECK: dsp.global @far : memref<64xf32, #dsp.external>
// CHECK: dsp.global extern @table : memref<4xi16, #dsp.remote> {image, pinned = "it is seen"}
dsp.global @A : !dsp.partitioned<15 as 2 x memref<8xf32, #dsp.bank<1>>> {offset = 262144}
dsp.global @far : memref<64xf32, #dsp.external>
dsp.global extern @table : memref<4xi16, #dsp.remote> {image, pinned = "it is seen"}

// CHECK-LABEL: func @arrays
//  CHECK-SAME:   (%[[P:.+]]: !llvm.ptr, %[[I:.+]]: index)
//       CHECK:   %[[A:.+]] = dsp.descriptor @A : !dsp.array<f32>
//       CHECK:   dsp.descriptor @A : !dsp.array<i8>
//       CHECK:   %[[WRAP:.+]] = dsp.wrap %[[P]] {on_stack} : !dsp.array<f32>
//       CHECK:   %[[V:.+]] = dsp.load %[[A]][%[[I]]] : !dsp.array<f32>
//       CHECK:   dsp.store %[[V]], %[[WRAP]][%[[I]]] : !dsp.array<f32>
//       CHECK:   dsp.locate %[[A]][%[[I]]] size %[[I]] : !dsp.array<f32>
func.func @arrays(%p: !llvm.ptr, %i: index) {
  %A = dsp.descriptor @A : !dsp.array<f32>
  %bytes = dsp.descriptor @A : !dsp.array<i8>
  %run = dsp.wrap %p {on_stack} : !dsp.array<f32>
  %v = dsp.load %A[%i] : !dsp.array<f32>
  dsp.store %v, %run[%i] : !dsp.array<f32>
  %own, %address = dsp.locate %A[%i] size %i : !dsp.array<f32>
  return
}

// CHECK-LABEL: func @cores
//       CHECK:   dsp.spmd 2 {
//       CHECK:     %[[ID:.+]] = dsp.core_id
//       CHECK:     %[[OWN:.+]] = dsp.piece @A : memref<8xf32, #dsp.bank<1>>
//       CHECK:     dsp.barrier
//       CHECK:     %[[PEER:.+]] = dsp.peer %[[OWN]] on %[[ID]] : memref<8xf32, #dsp.bank<1>> to memref<8xf32, #dsp.remote>
//       CHECK:     dsp.address %[[PEER]][%[[ID]]] : memref<8xf32, #dsp.remote>
func.func @cores() {
  dsp.spmd 2 {
    %id = dsp.core_id
    %own = dsp.piece @A : memref<8xf32, #dsp.bank<1>>
    dsp.barrier
    %peer = dsp.peer %own on %id : memref<8xf32, #dsp.bank<1>> to memref<8xf32, #dsp.remote>
    %address = dsp.address %peer[%id] : memref<8xf32, #dsp.remote>
  }
  return
}

// CHECK-LABEL: func @transfers
//  CHECK-SAME:   (%[[AT:.+]]: index, %[[N:.+]]: index, %[[ROWS:.+]]: index, %[[PITCH:.+]]: index)
//       CHECK:   %[[FAR:.+]] = dsp.descriptor @far
//       CHECK:   %[[BUF:.+]] = dsp.buffer {offset = 32 : i64} : memref<8xf32, #dsp.local>
//       CHECK:   %[[T:.+]] = dsp.dma_get %[[FAR]][%[[AT]]] size %[[N]] into %[[BUF]] : !dsp.array<f32>, memref<8xf32, #dsp.local>
//       CHECK:   dsp.dma_get %[[FAR]][%[[AT]]] size %[[N]] rows %[[ROWS]] pitch %[[PITCH]] into %[[BUF]]
//       CHECK:   dsp.dma_put by_core %[[FAR]][%[[AT]]] size %[[N]] from %[[BUF]]
//       CHECK:   dsp.dma_put %[[FAR]][%[[AT]]] size %[[N]] rows %[[ROWS]] pitch %[[PITCH]] spaced from %[[BUF]]
//       CHECK:   dsp.dma_wait %[[T]]
//       CHECK:   dsp.no_transfer
func.func @transfers(%at: index, %n: index, %rows: index, %pitch: index) {
  %far = dsp.descriptor @far : !dsp.array<f32>
  %buf = dsp.buffer {offset = 32} : memref<8xf32, #dsp.local>
  %0 = dsp.dma_get %far[%at] size %n into %buf : !dsp.array<f32>, memref<8xf32, #dsp.local>
  %1 = dsp.dma_get %far[%at] size %n rows %rows pitch %pitch into %buf : !dsp.array<f32>, memref<8xf32, #dsp.local>
  %2 = dsp.dma_put by_core %far[%at] size %n from %buf : !dsp.array<f32>, memref<8xf32, #dsp.local>
  %3 = dsp.dma_put %far[%at] size %n rows %rows pitch %pitch spaced from %buf : !dsp.array<f32>, memref<8xf32, #dsp.local>
  dsp.dma_wait %0
  %none = dsp.no_transfer
  return
}

// CHECK-LABEL: func @loops
//  CHECK-SAME:   (%[[N:.+]]: index) attributes {dsp.block = 8 : i64, dsp.in_place, dsp.phase = 1 : i64}
//       CHECK:   dsp.loop parallel (%{{.+}}, %{{.+}}) = %c0 to %[[N]] attributes {cycles = 6.000000e+00 : f64, direct = 0.000000e+00 : f64, trips = 16 : i64} {
//       CHECK:     dsp.window update %{{.+}}[%c0] step %c1 size %c1 : !dsp.array<f32>
//       CHECK:     dsp.window read %{{.+}}[%c0] step %c1 size %c1 rows %[[N]] pitch %[[N]] {limit = 64 : i64}
//       CHECK:     dsp.window add %{{.+}}[%c1] step %c0 size %c1
//       CHECK:   dsp.loop (%{{.+}}, %{{.+}}) = %c1 to %[[N]] attributes {cycles = 1.000000e+00 : f64, direct = 2.000000e+00 : f64, room = 64 : i64, trips = 4 : i64}
func.func @loops(%n: index) attributes {dsp.phase = 1, dsp.block = 8, dsp.in_place} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %far = dsp.descriptor @far : !dsp.array<f32>
  dsp.loop parallel (%first, %count) = %c0 to %n attributes {cycles = 6.0, trips = 16} {
    %0:2 = dsp.window update %far[%c0] step %c1 size %c1 : !dsp.array<f32>
    %1:2 = dsp.window read %far[%c0] step %c1 size %c1 rows %n pitch %n {limit = 64} : !dsp.array<f32>
    %2:2 = dsp.window add %far[%c1] step %c0 size %c1 : !dsp.array<f32>
  }
  dsp.loop (%first, %count) = %c1 to %n attributes {cycles = 1.0, direct = 2.0, room = 64, trips = 4} {
  }
  return
}

}
