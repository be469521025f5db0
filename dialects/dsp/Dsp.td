//===- Dsp.td - The ops of the dsp dialect --------------------------------===//

include "dialects/dsp/Types.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Dsp_Op<string mnemonic, list<Trait> traits = []>
    : Op<Dsp_Dialect, mnemonic, traits>;

def Dsp_Pointer : Type<CPred<"::llvm::isa<::mlir::LLVM::LLVMPointerType>($_self)">,
                       "a pointer", "::mlir::LLVM::LLVMPointerType">,
                  BuildableType<"$_builder.getType<::mlir::LLVM::LLVMPointerType>()">;
def Dsp_Row : ConfinedType<StaticShapeMemRefOf<[AnySignlessInteger, AnyFloat]>,
                           [HasAnyRankOfPred<[1]>],
                           "a memref of one dimension and a fixed size",
                           "::mlir::MemRefType">;

// The core's number counts as memory that only a fork writes. Without an effect,
// an op in a region would be hoisted out, or merged with one that core 0 runs.
def Dsp_CoreNumber : Resource<"::dspc::dsp::CoreNumber">;
defvar Dsp_PerCore = [MemoryEffects<[MemRead<Dsp_CoreNumber>]>];

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

def Dsp_GlobalOp : Dsp_Op<"global", [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "An array that lasts as long as the program";
  let description = [{
    Its type is a memref or `!dsp.partitioned`, and it starts as zeros. With
    `extern`, C defines the object, which for a partitioned array with `image`
    holds its first contents. `pinned` says why it has to stay contiguous.
    `offset` is where its pieces lie in each core's banks.

    ```mlir
    dsp.global @table : memref<256xi32, #dsp.external>
    dsp.global @A : !dsp.partitioned<16 as 2 x memref<8xf32, #dsp.bank<0>>>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttr:$type,
                       UnitAttr:$is_extern, UnitAttr:$image,
                       OptionalAttr<StrAttr>:$pinned,
                       OptionalAttr<I64Attr>:$offset);
  let assemblyFormat = "(`extern` $is_extern^)? $sym_name `:` $type attr-dict";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    PartitionedType getPartition() {
      return ::llvm::dyn_cast<PartitionedType>(getType());
    }
    /// The whole array, or one piece of it.
    ::mlir::MemRefType getStorage() {
      return getPartition() ? getPartition().getPiece()
                            : ::llvm::cast<::mlir::MemRefType>(getType());
    }
  }];
}

def Dsp_DescriptorOp : Dsp_Op<"descriptor", [
    Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Describe a global, by its own elements or by bytes";
  let arguments = (ins FlatSymbolRefAttr:$name);
  let results = (outs Dsp_ArrayType:$result);
  let assemblyFormat = "$name attr-dict `:` qualified(type($result))";
}

def Dsp_WrapOp : Dsp_Op<"wrap", [Pure]> {
  let summary = "Describe the memory around a pointer as one run";
  let description = [{
    `on_stack` tells the cost model that it lies in the banks of core 0.
  }];
  let arguments = (ins Dsp_Pointer:$base, UnitAttr:$on_stack);
  let results = (outs Dsp_ArrayType:$result);
  let assemblyFormat = "$base attr-dict `:` qualified(type($result))";
}

def Dsp_PieceOp : Dsp_Op<"piece", Dsp_PerCore # [
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "This core's piece of a global, or all of a contiguous one";
  let arguments = (ins FlatSymbolRefAttr:$name);
  let results = (outs Dsp_Row:$result);
  let assemblyFormat = "$name attr-dict `:` type($result)";
}

def Dsp_BufferOp : Dsp_Op<"buffer"> {
  let summary = "An uninitialized buffer in the banks of the running core";
  let description = [{
    Each core has one for each such op, at the same `offset`; so a function that
    holds one must not be recursive. Without a memory space, any bank will do.
  }];
  let arguments = (ins OptionalAttr<I64Attr>:$offset);
  let results = (outs Res<Dsp_Row, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Dsp_PeerOp : Dsp_Op<"peer", Dsp_PerCore> {
  let summary = "Another core's copy of a buffer, or its piece of an array";
  let arguments = (ins Dsp_Row:$own, Index:$core);
  let results = (outs Dsp_Row:$result);
  let assemblyFormat = "$own `on` $core attr-dict `:` type($own) `to` type($result)";
  let hasVerifier = 1;
}

def Dsp_AddressOp : Dsp_Op<"address", [Pure]> {
  let summary = "The address of an element of a memref";
  let arguments = (ins Dsp_Row:$source, Index:$offset);
  let results = (outs Dsp_Pointer:$result);
  let assemblyFormat = "$source `[` $offset `]` attr-dict `:` type($source)";
}

def Dsp_LocateOp : Dsp_Op<"locate", Dsp_PerCore> {
  let summary = "Find a range of an array in this core's own banks";
  let description = [{
    `address` is that of the range if `is_own`, and for a contiguous array always.
  }];
  let arguments = (ins Dsp_ArrayType:$array, Index:$offset, Index:$size);
  let results = (outs I1:$is_own, Dsp_Pointer:$address);
  let assemblyFormat = [{
    $array `[` $offset `]` `size` $size attr-dict `:` qualified(type($array))
  }];
}

class Dsp_HoldsElement<string value> : TypesMatchWith<
    "the value is an element of the array", "array", value,
    "::llvm::cast<ArrayType>($_self).getElementType()">;

def Dsp_LoadOp : Dsp_Op<"load", [Dsp_HoldsElement<"result">]> {
  let summary = "Read one element, wherever it lies";
  let arguments = (ins Arg<Dsp_ArrayType, "", [MemRead]>:$array, Index:$offset);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$array `[` $offset `]` attr-dict `:` qualified(type($array))";
}

def Dsp_StoreOp : Dsp_Op<"store", [Dsp_HoldsElement<"value">]> {
  let summary = "Write one element, wherever it lies";
  let arguments = (ins AnyType:$value, Arg<Dsp_ArrayType, "", [MemWrite]>:$array,
                       Index:$offset);
  let assemblyFormat = [{
    $value `,` $array `[` $offset `]` attr-dict `:` qualified(type($array))
  }];
}

//===----------------------------------------------------------------------===//
// Cores
//===----------------------------------------------------------------------===//

def Dsp_SpmdOp : Dsp_Op<"spmd", [
    AffineScope, RecursiveMemoryEffects, NoRegionArguments, NoTerminator,
    SingleBlock]> {
  let summary = "Run a region on several cores";
  let description = [{
    Core 0 reaches the op. Cores 0 to `cores` - 1 run the region, and see what
    was written before it; the op ends when all have finished, and then core 0
    sees what they wrote. In between, only `dsp.barrier` orders them. Each waits
    for its own transfers before it leaves.

    ```mlir
    dsp.spmd 4 {
      %id = dsp.core_id
      ...
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I32Attr, [IntPositive]>:$cores);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$cores $region attr-dict";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Dsp_CoreIdOp : Dsp_Op<"core_id", Dsp_PerCore> {
  let summary = "The number of the core that runs this";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Dsp_BarrierOp : Dsp_Op<"barrier", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Wait until every core of the region has come here";
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

class Dsp_TransferOp<string mnemonic, string direction, MemoryEffect onArray,
                     MemoryEffect onBuffer>
    : Dsp_Op<mnemonic, [SameVariadicOperandSize]> {
  let description = [{
    Queues a copy between `size` elements at `offset` of `array` and the start of
    `buffer`, and returns at once. With `rows` it copies that many such runs,
    which lie `pitch` apart in the array and next to each other in the buffer,
    or with `spaced` as far apart there too. Only in a contiguous array are they
    one transfer. Until `dsp.dma_wait` has taken the token, touching the target
    or writing the source is undefined behavior.

    With `by_core` the core makes the copy itself, and has finished on return.

    ```mlir
    %t = dsp.dma_get %B[%c8] size %c8 into %buffer
           : !dsp.array<f32>, memref<8xf32, #dsp.bank<0>>
    dsp.dma_wait %t
    ```
  }];
  let arguments = (ins Arg<Dsp_ArrayType, "", [onArray]>:$array, Index:$offset,
                       Index:$size, Optional<Index>:$rows, Optional<Index>:$pitch,
                       Arg<Dsp_Row, "", [onBuffer]>:$buffer, UnitAttr:$by_core,
                       UnitAttr:$spaced);
  let results = (outs Dsp_TokenType:$token);
  let assemblyFormat = [{
    (`by_core` $by_core^)? $array `[` $offset `]` `size` $size
    (`rows` $rows^ `pitch` $pitch)? (`spaced` $spaced^)? `}] # direction # [{`
    $buffer attr-dict `:` qualified(type($array)) `,` type($buffer)
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Dsp_DmaGetOp : Dsp_TransferOp<"dma_get", "into", MemRead, MemWrite> {
  let summary = "Start filling a local buffer";
}

def Dsp_DmaPutOp : Dsp_TransferOp<"dma_put", "from", MemWrite, MemRead> {
  let summary = "Start emptying a local buffer";
}

def Dsp_DmaWaitOp : Dsp_Op<"dma_wait", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Wait for a transfer, and for all that this core started before it";
  let arguments = (ins Dsp_TokenType:$token);
  let assemblyFormat = "$token attr-dict";
  let hasCanonicalizeMethod = 1;
}

def Dsp_NoTransferOp : Dsp_Op<"no_transfer", [Pure]> {
  let summary = "A token that nothing has to wait for";
  let results = (outs Dsp_TokenType:$token);
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Loops that are yet to be mapped
//===----------------------------------------------------------------------===//

def Dsp_LoopOp : Dsp_Op<"loop", [NoTerminator, SingleBlock]> {
  let summary = "Run a range of iterations, in blocks of any size";
  let description = [{
    The region runs once for each block, and is given its first iteration and
    its count, which is never 0. Blocks run in order, or if `parallel` in any
    order and at once.

    For the cost model, `cycles` is the time of one iteration with all data at
    hand, `direct` its accesses outside windows, and `trips` the most iterations
    there are, or for a size that is not known a guess. `room` limits the bytes
    of its buffers.

    ```mlir
    dsp.loop parallel (%first, %count) = %c0 to %c16
        attributes {cycles = 6.0, trips = 16} {
      %a, %pitch = dsp.window read %A[%c0] step %c1 size %c1 : !dsp.array<f32>
      llvm.call @body(%a, %count)
    }
    ```
  }];
  let arguments = (ins Index:$lower, Index:$upper, UnitAttr:$parallel,
                       F64Attr:$cycles, DefaultValuedAttr<F64Attr, "0">:$direct,
                       ConfinedAttr<I64Attr, [IntPositive]>:$trips,
                       OptionalAttr<I64Attr>:$room);
  let regions = (region SizedRegion<1>:$region);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::Value getFirst() { return getBody()->getArgument(0); }
    ::mlir::Value getCount() { return getBody()->getArgument(1); }
  }];
}

def Dsp_WindowOp : Dsp_Op<"window", [
    HasParent<"LoopOp">, SameVariadicOperandSize]> {
  let summary = "The part of an array that a block of iterations uses";
  let description = [{
    Iteration `i` uses the `size` elements at `offset + i * step`; with `rows`,
    that many such runs, `pitch` apart. `address` is that of the run of the
    block's first iteration, and `row_bytes` the distance of rows there: they may
    be the array's own, or those of a copy. A step that is not a constant is
    positive. `limit` bounds the elements of one iteration where they are not a
    constant.

    The block reaches what any window writes through that window alone.

    | Access | The iterations |
    |---|---|
    | `read` | only read |
    | `write` | write every element, and read none |
    | `update` | write every element, and may read it first |
    | `scratch` | each write before they read, and nothing reads it later |
    | `private` | each write every element before they read |
    | `add`, `mul`, `and`, ... | only combine elements with other values |

    The last three have a step of 0, and only they may be written by two
    iterations of a parallel loop. Runs that are written do not overlap, and
    only without `rows` may they have gaps between them.
  }];
  let arguments = (ins Dsp_AccessAttr:$access, Dsp_ArrayType:$array,
                       Index:$offset, Index:$step, Index:$size,
                       Optional<Index>:$rows, Optional<Index>:$pitch,
                       OptionalAttr<I64Attr>:$limit);
  let results = (outs Dsp_Pointer:$address, Index:$row_bytes);
  let assemblyFormat = [{
    `` $access $array `[` $offset `]` `step` $step `size` $size
    (`rows` $rows^ `pitch` $pitch)? attr-dict `:` qualified(type($array))
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Whether each core needs a copy of its own.
    bool isPerCore() { return getAccess() >= Access::Scratch; }
    bool isReduction() { return getAccess() >= Access::Add; }
    /// Whether there may be elements between the runs that it writes.
    bool writesWithGaps();
    /// The elements of one iteration, or their `limit`.
    int64_t getMostElements();
  }];
}
