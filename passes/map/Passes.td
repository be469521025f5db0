//===- Passes.td - Map loops onto cores, banks and transfers --------------===//
//
// They need the module's `dsp.machine`, and run in this order.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

class MapPass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::dspc::dsp::DspDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def PartitionPass : MapPass<"dsp-partition"> {
  let summary = "Cut arrays into one piece for each core";
  let description = [{
    The arrays that a parallel loop sweeps are cut where its iterations are, so
    that each core finds what it uses in its own banks. The loop with the most
    work decides first. An array stays whole if it is pinned, if it is swept by
    columns, if its pieces do not fit, or if transfers would be as fast.

    ```mlir
    // Before                         // After
    dsp.global @A : memref<16xf32>    dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32>>
    ```
  }];
  let options = [Option<"force", "force", "bool", "false", "Ignore the cost model">];
}

def SpmdPass : MapPass<"dsp-spmd"> {
  let summary = "Give each core one strip of a parallel loop";
  let description = [{
    The loop becomes a `dsp.spmd` region with a sequential loop from
    `core_id * strip`. A window that keeps to the core's own piece becomes its
    address there. Scratch, private and reduction windows get a buffer on each
    core; only a reduction needs a barrier, before its parts are combined. A
    loop that would not gain just stops being parallel.
  }];
  let options = [Option<"force", "force", "bool", "false", "Ignore the cost model">];
}

def PlacePass : MapPass<"dsp-place"> {
  let summary = "Find which whole arrays fit in the banks of core 0";
  let description = [{
    Those become `#dsp.remote`, and the others `#dsp.external`. A function whose
    loop runs on core 0 alone and uses nothing else becomes `dsp.in_place`.
  }];
  let options = [Option<"force", "force", "bool", "false", "Leave no loop in place">];
}

def TransferPass : MapPass<"dsp-transfer"> {
  let summary = "Tile each loop, and move its windows by DMA";
  let description = [{
    A window that does not move is fetched once, which replicates a table on
    every core. The others get two buffers, in the first bank and in the last:
    while the core works on one tile, the next is fetched and the last written
    back. A tile that turns out to lie in the core's own banks is not moved.

    Without `dma`, contiguous arrays are used where they lie, and the core
    itself copies what it needs of other cores' pieces.
  }];
  let options = [Option<"dma", "dma", "bool", "true", "Use the DMA engine">];
}

def AssignBanksPass : MapPass<"dsp-assign-banks"> {
  let summary = "Give each piece and each buffer its offset in the banks";
  let description = [{
    Buffers of different phases share their room. One that asks for a bank gets
    it if there is room. What does not fit at all is an error with the sizes.
  }];
}
