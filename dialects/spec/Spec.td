//===- Spec.td - Code that is specialized under run-time checks -----------===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Spec_Dialect : Dialect {
  let name = "spec";
  let cppNamespace = "::dspc::spec";
  let summary = "Code that is specialized under run-time checks";
  let description = [{
    C promises little: two pointers may overlap, a subscript may run past its
    row, a counter may wrap. The polyhedral model needs all three ruled out.
    This dialect states such assumptions as checks in front of the code that
    relies on them, keeps the original code for when one fails, and turns C's
    pointers into memrefs.

    Attributes on other ops:

    | Attribute | On | Meaning |
    |---|---|---|
    | `spec.target` | function, module | The processor that loops are tuned for |
    | `spec.options` | module | The flags of the compile that wrote it, which the remaining stages follow |
    | `spec.stage = "mapped"` | module | It has come only as far as that stage |
    | `spec.clone` | function | The function that it is a clone of, and the constants |
    | `spec.declined = "WHY"` | `spec.nest` function, `spec.version` | It is modelled, but not worth the scheduler's time |
    | `spec.eased` | `spec.nest` function, `spec.version` | Divisions or idle iterations of the source are gone, so the original takes longer than this code shows |
    | `spec.finds_errno` | `spec.nest` function | The C library has what `spec.errno` calls |
    | `spec.nest` | function | A copy of a loop nest. It returns `true` when it has done the nest's work. It may instead write nothing and return `false`, and its caller then runs the loops itself |
    | `spec.alive = N` | `affine.for` | Once its carried value N is false, the iterations that remain change nothing and are skipped |
    | `spec.trips = N` | `scf.for`, `affine.for` | It is to be planned for N iterations. Any number may come |
    | `spec.unrolled = N` | `affine.for` | The source has N iterations in each of its own, which makes the original faster |
    | `spec.border` | `affine.for` | A loop that is known to be short, such as a part that was split off |
    | `spec.lanes = N` | `affine.for` | Run N iterations side by side in vectors |
    | `spec.jam = N` | `affine.for` | Unroll N iterations and jam their inner loops |
    | `spec.threads` | `affine.for`, `scf.for` | Share the iterations among threads. It asserts that they are independent |
    | `spec.pack` | `affine.for` | Copy what the body reads repeatedly into a dense buffer first |

    `spec.lanes`, `spec.jam` and `spec.pack` are requests. The pass that serves one checks it against the
    dependences, so a wrong request costs time and never changes a result.

    Left out: the guard is a prefix of the specialized region rather than a
    region of its own, so that what it computes (sizes, views) is in scope
    without being passed along.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let extraClassDeclaration = [{
    /// What `Layout::of` has worked out in this context.
    std::shared_ptr<struct Layouts> layouts;
  }];
}

def Spec_CoreAttr : AttrDef<Spec_Dialect, "Core"> {
  let mnemonic = "core";
  let summary = "A core that issues one scalar instruction a cycle, in order";
  let description = [{
    `registers` counts the integer ones, and `float_bits` is the widest float
    in hardware, or 0. `branch` is the cycles that a taken branch loses; the
    rest are latencies.
  }];
  let parameters = (ins "unsigned":$registers, "unsigned":$float_bits,
                        "unsigned":$alu, "unsigned":$load, "unsigned":$mul,
                        "unsigned":$div, "unsigned":$fp, "unsigned":$fp_div,
                        "unsigned":$branch);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Spec_TargetAttr : AttrDef<Spec_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "What loop tuning needs to know of a processor";
  let description = [{
    `vector_bits` is 0 where there are no vectors. `l1` and `l2` are data cache
    sizes in bytes. `masked_bits` is the narrowest element that can be loaded
    and stored under a mask, or 0. `fma` says whether `llvm.fmuladd` runs fused.
    Without a `core`, the processor is taken to run out of order.
    `buffer_bytes` is the most stack that the buffers of one loop may take.
    A `level`, "avx2" or "avx512", is more than the function is compiled for: a
    version with this target runs only on processors that have it.
  }];
  let parameters = (ins "unsigned":$vector_bits, "unsigned":$registers,
                        "unsigned":$l1, "unsigned":$l2,
                        "unsigned":$masked_bits, "bool":$fma,
                        OptionalParameter<"CoreAttr">:$core,
                        DefaultValuedParameter<"unsigned", "32768">:$buffer_bytes,
                        OptionalParameter<"::mlir::StringAttr">:$level);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static TargetAttr of(const ::dspc::Target &target, unsigned bufferBytes,
                         ::mlir::MLIRContext &context);
    ::dspc::Target getTarget() const;
  }];
}

def Spec_OptionsAttr : AttrDef<Spec_Dialect, "Options"> {
  let mnemonic = "options";
  let summary = "The flags that later stages depend on";
  let description = [{
    These are `-fdspc-force`, `-fparallelize`, the names of `-fdspc-disable`,
    the bytes of stack that `-fdspc-realtime` allows, and `-fdspc-race`.
    The functions of a module with this attribute are not cloned again.
  }];
  let parameters = (ins DefaultValuedParameter<"bool", "false">:$force,
                        DefaultValuedParameter<"bool", "false">:$threads,
                        OptionalParameter<"::mlir::StringAttr">:$disable,
                        OptionalParameter<"std::optional<unsigned>">:$stack,
                        DefaultValuedParameter<"bool", "false">:$race);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Spec_CloneAttr : AttrDef<Spec_Dialect, "Clone"> {
  let mnemonic = "clone";
  let summary = "Where a clone comes from";
  let description = [{
    There is one entry for each parameter of the origin: its constant, or `unit`.

    ```mlir
    func.func private @f_5_2(%x: memref<?xf32>) attributes {
      spec.clone = #spec.clone<"f" with [unit, 5 : index, 2 : index]>}
    ```
  }];
  let parameters = (ins "::mlir::StringAttr":$origin, "::mlir::ArrayAttr":$constants);
  let assemblyFormat = "`<` $origin `with` $constants `>`";
}

def Spec_PlanAttr : AttrDef<Spec_Dialect, "Plan"> {
  let mnemonic = "plan";
  let summary = "An order for the iterations of a version";
  let description = [{
    docs/dspc-opt.md gives the notation.

    ```mlir
    #spec.plan<"i/64 (k (i*4 (j<16> (S0))))">
    ```
  }];
  let parameters = (ins StringRefParameter<>:$text);
  let assemblyFormat = "`<` $text `>`";
}

class Spec_Op<string mnemonic, list<Trait> traits = []>
    : Op<Spec_Dialect, mnemonic, traits>;

def Spec_VersionOp : Spec_Op<"version", [
    AffineScope, RecursiveMemoryEffects, NoRegionArguments,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Run specialized code, or the original if its guard fails";
  let description = [{
    Runs the first region. Its guard is everything up to the last
    `spec.require`, and writes no memory. If a requirement fails, the
    `original` region runs instead. The op's results come from the region that
    ran to its end.

    Past the guard, an element that is written through one view or scratch
    buffer is reached through no other, and by one list of subscripts only.
    The guard must establish whatever part of this is not known. Only a
    `spec.may_access` stands outside this rule.

    An `informed` version knows something that keeps LLVM from vectorizing the
    original: a constant, or that a bound is not overwritten. `cycles` is the
    scheduler's estimate for one iteration. With a `plan`, the scheduler follows
    that and does not search.

    A version for constants has a `when`, which names them for remarks; its
    guard tests them. Its `original` holds the next version, and the last is the
    general one. `sized` says that a constant is the count of a loop, and
    `enabling` that one makes something affine, rather than only faster.

    ```mlir
    spec.version {
      %a = spec.view %p[%c0] to [%last] by [%c1] align 4 : memref<?xf32, strided<[1]>>
      %b = spec.view %q[%c0] to [%last] by [%c1] align 4 : memref<?xf32, strided<[1]>>
      %ok = spec.disjoint %a, %b : memref<?xf32, strided<[1]>>, memref<?xf32, strided<[1]>>
      spec.require %ok, "a and b do not overlap"
      affine.for %i = 0 to %n { ... }
    } original {
      scf.for ...
    }
    ```
  }];
  let arguments = (ins UnitAttr:$informed, OptionalAttr<F64Attr>:$cycles,
                       OptionalAttr<Spec_PlanAttr>:$plan,
                       OptionalAttr<StrAttr>:$when, UnitAttr:$sized,
                       UnitAttr:$enabling);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$results), [{
    $_state.addTypes(results);
    $_state.addRegion()->emplaceBlock();
    $_state.addRegion()->emplaceBlock();
  }]>];
  let skipDefaultBuilders = 1;
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$specialized, SizedRegion<1>:$original);
  let assemblyFormat = [{
    (`->` type($results)^)? $specialized `original` $original attr-dict
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// The specialized region's block.
    ::mlir::Block &getCode() { return getSpecialized().front(); }
    /// Replaces this op by its original region.
    void revert();
    /// Moves `ops`, which follow this op, into its empty original region. This
    /// op's results replace `results`, those of theirs that are used later.
    void takeOriginal(::llvm::ArrayRef<::mlir::Operation *> ops,
                      ::mlir::ValueRange results);
    /// Puts a copy in front of this op, which becomes the copy's original.
    VersionOp duplicate(::mlir::IRMapping &copies);
    /// Whether it is for constants that no guard tests yet.
    bool isPending();
    /// Whether its model of some access is only a superset.
    bool isApproximated();
    /// The general version that this one falls back on in the end, if any.
    VersionOp getGeneral();
  }];
}

def Spec_YieldOp : Spec_Op<"yield", [
    Pure, ReturnLike, Terminator, ParentOneOf<["VersionOp", "MayAccessOp"]>]> {
  let summary = "End a region of a `spec.version` or `spec.may_access`";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* No values. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Spec_RequireOp : Spec_Op<"require", [HasParent<"VersionOp">]> {
  let summary = "Leave for the original code unless a condition holds";
  let description = [{
    `reason` says what is required, in the source's words. A `profit`
    requirement is a size test: it only decides whether the rest is worth its
    time, and it is evaluated in line, ahead of any call or stack frame.
  }];
  let arguments = (ins I1:$condition, StrAttr:$reason, UnitAttr:$profit);
  let assemblyFormat = "(`profit` $profit^)? $condition `,` $reason attr-dict";
}

def Spec_RaceOp : Spec_Op<"race", [HasParent<"VersionOp">]> {
  let summary = "Leave for the original code if that has been timed to be faster";
  let description = [{
    It follows the size tests of a guard. Calls whose `sizes` have the same powers
    of two are taken to be alike, and their product measures the work. `cycles` is
    the estimate for one unit of it in the original; where the work depends on
    the data, there is none. Only a compile that links the timing code acts on this op.

    ```mlir
    spec.race[%n, %m] {cycles = 4.25}
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes, OptionalAttr<F64Attr>:$cycles);
  let assemblyFormat = "`[` $sizes `]` attr-dict";
}

def Spec_SatisfiesOp : Spec_Op<"satisfies", [Pure]> {
  let summary = "Test symbols against affine constraints";
  let description = [{
    What a guard requires in this form is known to the scheduler.

    ```mlir
    %ok = spec.satisfies affine_set<()[s0] : (s0 - 1 >= 0)>[%n]
    ```
  }];
  let arguments = (ins IntegerSetAttr:$set, Variadic<Index>:$symbols);
  let results = (outs I1:$result);
  let assemblyFormat = "$set `` `[` $symbols `]` attr-dict";
  let hasVerifier = 1;
}

def Spec_ViewOp : Spec_Op<"view", [Pure, SameVariadicOperandSize]> {
  let summary = "See the memory around a pointer as an array";
  let description = [{
    The element at subscripts `(i, j)` lies `i * strides[0] + j * strides[1]`
    elements from `base`. As in C, subscripts and strides may be negative. Every
    access has subscripts between `first` and `last` inclusive, and is aligned
    to `alignment` bytes. The type repeats the strides that are constant.

    With `rows`, `base` is a table of pointers. The first subscript picks one,
    and the second counts from where that points; both strides are 1.

    No constant is folded out of an `opaque` view, even if it is a constant
    table.
  }];
  let arguments = (ins AnyType:$base, Variadic<Index>:$first,
                       Variadic<Index>:$last, Variadic<Index>:$strides,
                       ConfinedAttr<I64Attr, [IntPositive]>:$alignment,
                       UnitAttr:$opaque, UnitAttr:$rows);
  let results = (outs AnyStridedMemRef:$result);
  let assemblyFormat = [{
    (`opaque` $opaque^)? (`rows` $rows^)? $base `` custom<Pointer>(type($base)) `` `[` $first `]`
    `to` ` ` `[` $last `]` `by` ` ` `[` $strides `]` `align` $alignment attr-dict `:`
    type($result)
  }];
  let extraClassDeclaration = [{
    /// Whether an access reads a table at its first subscript.
    bool hasTable();
  }];
  let hasVerifier = 1;
}

def Spec_OffsetsOp : Spec_Op<"offsets", [Pure]> {
  let summary = "Make the first subscript of a view go through a table";
  let description = [{
    The result is only a base for `spec.view`. In such a view, the subscripts
    `(i, j)` are `table[i] * strides[0] + j * strides[1]` elements from `base`.
    Different subscripts may be the same element, so it takes no store. The
    type of the entries says whether they are signed.

    ```mlir
    %p = spec.offsets %image by %table : si32
    ```
  }];
  let arguments = (ins AnyType:$base, AnyType:$table, TypeAttrOf<AnyInteger>:$entry);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $base `` custom<Pointer>(type($base)) `by` $table `` custom<Pointer>(type($table)) ``
    custom<Pointer>(type($result)) attr-dict `:` $entry
  }];
  let hasVerifier = 1;
}

def Spec_DisjointOp : Spec_Op<"disjoint", [Pure]> {
  let summary = "Test that the address ranges of two views do not meet";
  let arguments = (ins AnyMemRef:$lhs, AnyMemRef:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs)";
  let hasVerifier = 1;
}

def Spec_DistinctOp : Spec_Op<"distinct", [Pure]> {
  let summary = "Test that different subscripts of a view are different elements";
  let description = [{
    True if each stride steps over all that the smaller strides span. For
    `a[i * n + j]` that says that `j` takes at most `n` consecutive values.
  }];
  let arguments = (ins AnyMemRef:$view);
  let results = (outs I1:$result);
  let assemblyFormat = "$view attr-dict `:` type($view)";
  let hasVerifier = 1;
}

def Spec_ScratchOp : Spec_Op<"scratch"> {
  let summary = "An uninitialized buffer that lasts to the end of its block";
  let description = [{
    It stands anywhere in specialized code. The buffer is on the stack, aligned
    to 64 bytes; those of different blocks share their room.
  }];
  let results = (outs Res<AnyStaticShapeMemRef, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Spec_ExpectOp : Spec_Op<"expect"> {
  let summary = "Say what the surrounding code is only right for";
  let description = [{
    Recovery may count a loop by a bound that a store could overwrite, and a
    version has constants in place of variables. The condition for that is here, in a
    `spec.nest` function. Raising turns it into part of the guard. A function
    that could still reach one is lowered to `return false`.
  }];
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
  let hasVerifier = 1;
}

def Spec_CandidateOp : Spec_Op<"candidate"> {
  let summary = "Name the constants that an integer is likely to be";
  let description = [{
    The nest gets one version for each position in these lists. In it, every
    candidate has its constant at that position; a `?` leaves it a variable.
    A `size` is the count of an inner loop. Without a constant for a `factor`,
    something is not affine. Any other is a stride.

    ```mlir
    // One version for a stride of 1 and a step of 2, and one for 4 taps.
    spec.candidate %stride in [1, ?] : i32
    spec.candidate %step in [2, ?] {factor} : i32
    spec.candidate %taps in [?, 4] {size} : i32
    ```
  }];
  let arguments = (ins AnySignlessInteger:$value, DenseI64ArrayAttr:$constants,
                       UnitAttr:$size, UnitAttr:$factor);
  let assemblyFormat = "$value `in` custom<Constants>($constants) attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Spec_BoundsOp : Spec_Op<"bounds"> {
  let summary = "State how often the loop around it runs";
  let description = [{
    A flow fact. It stands in a loop's header, and says that the body runs at
    least `min` and at most `max` times each time the loop is entered.
  }];
  let arguments = (ins I64Attr:$min, I64Attr:$max);
  let assemblyFormat = "`min` $min `max` $max attr-dict";
  let hasVerifier = 1;
}

def Spec_MayAccessOp : Spec_Op<"may_access", [
    RecursiveMemoryEffects, NoRegionArguments, SingleBlock]> {
  let summary = "Run an access or a call that may touch any element of some arrays";
  let description = [{
    Whatever the region touches and the version also writes, or writes and the
    version also touches, is in `arrays`. `reason` says why that is not known
    more exactly; a call that only sets `errno` has none.

    ```mlir
    %v = spec.may_access %table : memref<?xi8, strided<[1]>> -> i8 {
      %x = llvm.load %p : !llvm.ptr -> i8
      spec.yield %x : i8
    }
    ```
  }];
  let arguments = (ins Variadic<AnyMemRef>:$arrays, UnitAttr:$writes,
                       OptionalAttr<StrAttr>:$reason);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    (`writes` $writes^)? ($arrays^ `:` type($arrays))? (`->` type($results)^)?
    $body attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Spec_ElsewhereOp : Spec_Op<"elsewhere", [Pure, HasParent<"VersionOp">]> {
  let summary = "Stand, in a `spec.may_access`, for the memory outside all views";
  let results = (outs MemRefRankOf<[I8], [0]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Spec_ErrnoOp : Spec_Op<"errno", [Pure]> {
  let summary = "The address of this thread's errno";
  let description = [{
    A guard makes a view of it, to test that no array holds it. It becomes a
    call of `__errno_location`.
  }];
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Spec_SqrtOp : Spec_Op<"sqrt", [SameOperandsAndResultType]> {
  let summary = "A square root that sets errno, at a time that nothing sees";
  let description = [{
    For a negative value it calls `callee`, the library's function. Every such
    call leaves the same `errno`, so these ops can be reordered and vectorized.
  }];
  let arguments = (ins AnyTypeOf<[AnyFloat, FixedVectorOfRankAndType<[1], [AnyFloat]>]>:$value, FlatSymbolRefAttr:$callee);
  let results = (outs AnyTypeOf<[AnyFloat, FixedVectorOfRankAndType<[1], [AnyFloat]>]>:$result);
  let assemblyFormat = "$value `by` $callee attr-dict `:` type($result)";
}

def Spec_FenceOp : Spec_Op<"fence", [Pure, SameOperandsAndResultType]> {
  let summary = "Pass on a number, and keep LLVM from knowing it";
  let description = [{
    The result is `value`, and costs no instruction. LLVM folds nothing across
    this op, so what uses the result is computed at run time, from this very
    operand. It stands in front of an operation that LLVM would round
    differently at compile time, and behind the harmless numbers that idle
    lanes are given.

    ```mlir
    %hidden = spec.fence %step : f32
    %gain = llvm.intr.fmuladd(%hidden, %slope, %offset) : (f32, f32, f32) -> f32
    ```
  }];
  let arguments = (ins AnyTypeOf<[AnyFloat, FixedVectorOfRankAndType<[1], [AnyFloat]>]>:$value);
  let results = (outs AnyTypeOf<[AnyFloat, FixedVectorOfRankAndType<[1], [AnyFloat]>]>:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
}
