// RUN: dspc-opt %s -dspc-lower-dsp -split-input-file -verify-diagnostics | FileCheck %s

!row = memref<8xi32, #dsp.bank<0>>

// CHECK: module attributes {{.*}} llvm.target_triple = "riscv32-unknown-unknown-elf"
module attributes {dsp.machine = "quad-dsp"} {

// CHECK: llvm.mlir.global external @far() {{.*}}section = ".bss.dspc.far"} : !llvm.array<256 x i8>
dsp.global @far : memref<64xi32, #dsp.external>
dsp.global @A : !dsp.partitioned<32 as 4 x !row> {offset = 0}
func.func private @work(index, i32)

// The region gets what it uses through the stack of core 0.
// CHECK-LABEL: func @fork
//  CHECK-SAME:   (%[[V:.+]]: i32)
//       CHECK:   %[[CONTEXT:.+]] = llvm.alloca
//       CHECK:   llvm.store %[[V]]
//       CHECK:   %[[REGION:.+]] = llvm.mlir.addressof @fork.core
//       CHECK:   llvm.call @dspc_fork(%[[REGION]], %[[CONTEXT]], %c3_i32)
//       CHECK: llvm.func internal @fork.core
//       CHECK:   llvm.inline_asm {{.*}}mhartid
//       CHECK:   %[[COPY:.+]] = llvm.load
//       CHECK:   llvm.call @dspc_port_barrier()
//       CHECK:   call @work(%{{.+}}, %[[COPY]])
func.func @fork(%v: i32) {
  dsp.spmd 3 {
    %id = dsp.core_id
    dsp.barrier
    func.call @work(%id, %v) : (index, i32) -> ()
  }
  return
}

// CHECK-LABEL: func @contiguous
//       CHECK:   %[[TOKEN:.+]] = llvm.call @dspc_port_dma_start(
//       CHECK:   llvm.call @dspc_port_dma_start_2d(
//       CHECK:   llvm.call @dspc_copy_out(
//       CHECK:   llvm.call @dspc_port_dma_wait(
func.func @contiguous(%n: index) {
  %far = dsp.descriptor @far : !dsp.array<i32>
  %buf = dsp.buffer {offset = 64} : !row
  %0 = dsp.dma_get %far[%n] size %n into %buf : !dsp.array<i32>, !row
  %1 = dsp.dma_put %far[%n] size %n rows %n pitch %n from %buf : !dsp.array<i32>, !row
  %2 = dsp.dma_put by_core %far[%n] size %n from %buf : !dsp.array<i32>, !row
  dsp.dma_wait %0
  return
}

// Rows go one at a time, and an element finds its core by a division.
// CHECK-LABEL: func @pieces
//       CHECK:   llvm.call @dspc_gather(%{{.+}}, %{{.+}}, %c32_i32,
//       CHECK:   scf.for
//       CHECK:     llvm.call @dspc_scatter(
//       CHECK:     scf.yield
//       CHECK:   %[[CORE:.+]] = arith.divui %{{.+}}, %c32_i32
//       CHECK:   llvm.load
func.func @pieces(%n: index) -> i32 {
  %A = dsp.descriptor @A : !dsp.array<i32>
  %buf = dsp.buffer {offset = 96} : !row
  %0 = dsp.dma_get %A[%n] size %n into %buf : !dsp.array<i32>, !row
  %1 = dsp.dma_put %A[%n] size %n rows %n pitch %n spaced from %buf : !dsp.array<i32>, !row
  %v = dsp.load %A[%n] : !dsp.array<i32>
  return %v : i32
}

// The link learns of the pieces, and of the ranges 0 to 32 and 64 to 128.
// CHECK: @__dspc_pieces.A() {{.*}}section = "dspc_arrays"
// CHECK: @__dspc_banks() {{.*}}section = ".dspc.taken"
// CHECK:   constant(0 : i32)
// CHECK:   constant(32 : i32)
// CHECK:   constant(64 : i32)
// CHECK:   constant(128 : i32)
}

// -----

module attributes {dsp.machine = "quad-dsp"} {
  func.func @not_tiled(%n: index) {
    // expected-error @below {{needs dsp-transfer before it is lowered}}
    dsp.loop (%first, %count) = %n to %n attributes {cycles = 1.0, trips = 1} {
    }
    return
  }
}

// -----

module attributes {dsp.machine = "quad-dsp"} {
  // expected-error @below {{needs dsp-assign-banks before it is lowered}}
  dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xi32>>
}

// -----

module attributes {dsp.machine = "quad-dsp", dsp.cores = 2} {
  func.func @too_many_cores() {
    // expected-error @below {{needs more than the 2 cores in use}}
    dsp.spmd 4 {
    }
    return
  }
}

// -----

module attributes {dsp.machine = "quad-dsp"} {
  func.func @descriptor_as_argument(%A: !dsp.array<i32>, %i: index) {
    // expected-error @below {{cannot pass a descriptor on}}
    %v = dsp.load %A[%i] : !dsp.array<i32>
    return
  }
}
