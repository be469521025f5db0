//===- Types.td - The dsp dialect, its types and its address spaces -------===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Dsp_Dialect : Dialect {
  let name = "dsp";
  let cppNamespace = "::dspc::dsp";
  let summary = "Cores with local banks and DMA, and no cache or coherence";
  let description = [{
    docs/dsp-dialect.md gives the rationale. Offsets, sizes, steps and pitches
    count elements.

    | Attribute | On | Meaning |
    |---|---|---|
    | `dsp.machine` | module | A `#dsp.machine`. The first pass makes one of a `"NAME"`: a shipped machine or a machine file |
    | `dsp.cores = N` | module | Use only the first N cores |
    | `dsp.phase = N` | function | Its buffers are never in use along with those of another phase |
    | `dsp.block = N` | function | Its loop runs at most N iterations at a time |
    | `dsp.in_place` | function | Its loop gains nothing from cores or transfers |
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

class Dsp_Attr<string name, string attrMnemonic> : AttrDef<Dsp_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Dsp_MachineAttr : Dsp_Attr<"Machine", "machine"> {
  let summary = "A machine's name, and the lines of its file";
  let description = [{
    ```mlir
    #dsp.machine<"small", ["isa: rv32im", "abi: ilp32", "cores: 2",
                           "external: {base: 0x80000000, size: 1M}"]>
    ```
  }];
  let parameters = (ins StringRefParameter<>:$name,
                        ArrayRefParameter<"::mlir::StringAttr">:$lines);
  let assemblyFormat = "`<` $name `,` `[` $lines `]` `>`";
  let genVerifyDecl = 1;
  let genMnemonicAlias = 1;
}

def Dsp_BankAttr : Dsp_Attr<"Bank", "bank"> {
  let summary = "Starts in this bank of the core that runs the code";
  let parameters = (ins "unsigned":$number);
  let assemblyFormat = "`<` $number `>`";
}

def Dsp_LocalAttr : Dsp_Attr<"Local", "local"> {
  let summary = "In any bank of the core that runs the code";
}

def Dsp_RemoteAttr : Dsp_Attr<"Remote", "remote"> {
  let summary = "In the banks of a core that may be another one";
}

def Dsp_ExternalAttr : Dsp_Attr<"External", "external"> {
  let summary = "In the memory that all cores share";
}

class Dsp_Type<string name, string typeMnemonic> : TypeDef<Dsp_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Dsp_TokenType : Dsp_Type<"Token", "token"> {
  let summary = "a transfer that may still be under way";
}

def Dsp_ArrayType : Dsp_Type<"Array", "array"> {
  let summary = "an array descriptor";
  let description = [{
    Says where each element of an array lies: in one run of memory, or in pieces
    on several cores.
  }];
  let parameters = (ins "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $elementType `>`";
  let genVerifyDecl = 1;
}

def Dsp_PartitionedType : Dsp_Type<"Partitioned", "partitioned"> {
  let summary = "an array that is cut into one piece for each core";
  let description = [{
    `!dsp.partitioned<16 as 2 x memref<8xf32>>` is `A[16]` as `A[2][8]`. The last
    pieces may be partly or wholly unused.
  }];
  let parameters = (ins "int64_t":$size, "unsigned":$cores,
                        "::mlir::MemRefType":$piece);
  let assemblyFormat = "`<` $size `as` $cores `x` $piece `>`";
  let genVerifyDecl = 1;
}

def Dsp_Access : I32Enum<"Access", "what a loop does with a window", [
    I32EnumCase<"Read", 0, "read">, I32EnumCase<"Write", 1, "write">,
    I32EnumCase<"Update", 2, "update">, I32EnumCase<"Scratch", 3, "scratch">,
    I32EnumCase<"Private", 4, "private">, I32EnumCase<"Add", 5, "add">,
    I32EnumCase<"Mul", 6, "mul">, I32EnumCase<"And", 7, "and">,
    I32EnumCase<"Or", 8, "or">, I32EnumCase<"Xor", 9, "xor">,
    I32EnumCase<"MinS", 10, "minsi">, I32EnumCase<"MaxS", 11, "maxsi">,
    I32EnumCase<"MinU", 12, "minui">, I32EnumCase<"MaxU", 13, "maxui">]> {
  let cppNamespace = "::dspc::dsp";
}

def Dsp_AccessAttr : EnumAttr<Dsp_Dialect, Dsp_Access, "access">;
