//===- Verify.cpp - Run a nest both ways, and compare ---------------------===//
//
// The copies of a nest give way to one that hands two functions to
// runtime/verify.c: the first tries the optimized copies, and the second is the
// source's loops. Both announce each store. So the check rests on no analysis,
// and covers every step up to LLVM's own optimizer.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Calls.h"
#include "passes/prepare/Inlining.h"
#include "passes/recover/Steps.h"
#include "support/Markers.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProf.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace dspc;

// As runtime/verify.c has them.
static constexpr unsigned hasThreads = 1, ignoresSignOfZero = 2;
static constexpr unsigned floatType = 8, maxElementBytes = 16;

static constexpr unsigned maxInlinedCalls = 256;

void dspc::makeComparable(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
    for (Use &operand : instruction.operands())
      if (isa<UndefValue>(operand))
        operand.set(Constant::getNullValue(operand->getType()));
    if (definedCallee(instruction))
      cast<CallBase>(instruction).setIsNoInline();
  }
}

/// Whether `call` stores where no announcement can be put in front.
static bool hidesStores(CallBase &call) {
  if (isa<IntrinsicInst>(call))
    return false;
  std::optional<MemoryEffects> effects = summarizeCall(call);
  return !effects ||
         !effects->getWithoutLoc(IRMemLocation::ErrnoMem).onlyReadsMemory();
}

/// Inlines the calls of `function` that hide stores, other than those of its
/// fellow `parts`. Returns one that it cannot.
static CallBase *revealStores(Function &function, ArrayRef<Function *> parts) {
  auto hides = [&](CallBase *call) {
    return !is_contained(parts, call->getCalledFunction()) &&
           hidesStores(*call);
  };
  unsigned inlined = 0;
  inlineCalls(callsIn(function),
              [&](CallBase &call) {
                return hides(&call) && definedCallee(call) &&
                       ++inlined <= maxInlinedCalls;
              },
              {.mergesAttributes = false});
  SmallVector<CallBase *> left = callsIn(function);
  auto *hiding = find_if(left, hides);
  return hiding == left.end() ? nullptr : *hiding;
}

namespace {
class Verifier {
public:
  Verifier(Nest &nest, Speller spell)
      : nest(nest), spell(spell), parent(*nest.blocks.front()->getParent()),
        module(*parent.getParent()), builder(module.getContext()),
        size(builder.getIntPtrTy(module.getDataLayout())) {}

  /// `source` takes `sourceInputs`, and then the slots that the copy takes.
  void run(Function &source, ArrayRef<Value *> sourceInputs) {
    size_t slots = source.arg_size() - sourceInputs.size();
    for (Function *part : nest.parts) {
      // It calls no helper that the source does not call.
      revealStores(*part, nest.parts);
      makeComparable(*part);
      announceStores(*part, part == nest.copy ? slots : 0);
    }
    announceStores(source, slots);

    size_t ownInputs = nest.inputs.size();
    append_range(nest.inputs, sourceInputs);
    auto types = map_to_vector(nest.inputs, std::mem_fn(&Value::getType));
    types.append(slots, builder.getPtrTy());
    record = StructType::get(module.getContext(), types);
    auto positions = [&](size_t first, size_t end) {
      SmallVector<size_t> all = to_vector(seq(first, end));
      append_range(all, seq(nest.inputs.size(), types.size()));
      return all;
    };
    Function *both[] = {
        createRun(*nest.copy, positions(0, ownInputs), ".optimized"),
        createRun(source, positions(ownInputs, nest.inputs.size()), ".slow")};

    Function *entry = create(types, ".verified");
    Value *arguments = builder.CreateAlloca(record);
    for (Argument &argument : entry->args())
      builder.CreateStore(
          &argument,
          builder.CreateStructGEP(record, arguments, argument.getArgNo()));
    CallInst *hasRun = call(
        "", builder.getInt1Ty(),
        {both[0], both[1], arguments, text(place()), builder.getInt32(flags)});
    builder.CreateRet(hasRun);
    adoptFunction(*entry, nest);
    nest.copy = entry;
  }

private:
  std::string place() const {
    const DILocation *start = nest.location;
    if (!start)
      return parent.getName().str();
    return (start->getFilename() + ":" + Twine(start->getLine()) + ":" +
            Twine(start->getColumn()))
        .str();
  }

  Constant *text(const std::string &characters) {
    Constant *&global = texts[characters];
    if (!global)
      global =
          builder.CreateGlobalString(characters, "verify.text", 0, &module);
    return global;
  }

  CallInst *call(StringRef suffix, Type *result, ArrayRef<Value *> arguments) {
    auto *type = FunctionType::get(
        result, map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    CallInst *made = builder.CreateCall(
        module.getOrInsertFunction((verifyFunctionName + suffix).str(), type),
        arguments);
    made->setDoesNotThrow();
    return made;
  }

  Function *create(ArrayRef<Type *> parameters, StringRef suffix) {
    Function *function = Function::Create(
        FunctionType::get(builder.getInt1Ty(), parameters, false),
        GlobalValue::InternalLinkage, parent.getName() + suffix, module);
    builder.SetInsertPoint(
        BasicBlock::Create(module.getContext(), "", function));
    builder.SetCurrentDebugLocation({});
    return function;
  }

  /// A function that calls `form` on the fields of a record that are at
  /// `positions`.
  Function *createRun(Function &form, ArrayRef<size_t> positions,
                      StringRef suffix) {
    Function *run = create(builder.getPtrTy(), suffix);
    // As the runtime calls it; MemorySanitizer needs the two to agree.
    run->addParamAttr(0, Attribute::NoUndef);
    auto arguments = map_to_vector(positions, [&](size_t position) -> Value * {
      return builder.CreateLoad(
          record->getElementType(position),
          builder.CreateStructGEP(record, run->getArg(0), position));
    });
    builder.CreateRet(builder.CreateCall(&form, arguments));
    adoptFunction(*run, nest);
    return run;
  }

  /// What a store through the argument for output `number` is said to write.
  std::string describeOutput(size_t number) const {
    if (number == nest.outputs.size())
      return "the way out of it";
    const Instruction *output = nest.outputs[number];
    StringRef name = output->getName().split('.').first;
    return isa<PHINode>(output) && !name.empty()
               ? ("the last value of '" + name + "'").str()
               : "a value that it leaves";
  }

  std::string describeArray(const Instruction &store,
                            const Value *array) const {
    StringRef written = spell(store.getDebugLoc());
    StringRef name = isa<Argument, GlobalVariable, AllocaInst>(array)
                         ? array->getName()
                         : "";
    if (name.empty() && isa<StoreInst>(store))
      name = written.substr(0, written.rfind('[')).trim("*+-");
    std::string result = name.empty() ? "an array" : ("'" + name + "'").str();
    if (const DebugLoc &at = store.getDebugLoc(); at && at.getLine() != 0)
      result += ", stored" +
                (written.empty() ? "" : " by '" + written.str() + "'") +
                " in line " + std::to_string(at.getLine());
    return result;
  }

  void announce(Instruction &store, Value *address, Value *bytes, Type *stored,
                Value *mask, size_t slots) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    // Other threads count in the same tables of a profile.
    if (all_of(objects, [](const Value *object) {
          return isa<AllocaInst>(object) ||
                 object->getName().starts_with("__llvm_gcov") ||
                 object->getName().starts_with(getInstrProfCountersVarPrefix());
        }))
      return;
    // A pointer that was loaded may not be at hand here.
    Value *array = objects.size() == 1 && isa<Argument, Constant>(objects[0])
                       ? const_cast<Value *>(objects[0])
                       : getUnderlyingObject(address, /*MaxLookup=*/0);
    std::string what = describeArray(store, array);
    size_t firstSlot = store.getFunction()->arg_size() - slots;
    if (auto *slot = dyn_cast<Argument>(array);
        slot && slot->getArgNo() >= firstSlot) {
      what = describeOutput(slot->getArgNo() - firstSlot);
      array = ConstantPointerNull::get(builder.getPtrTy());
    }

    Type *element = stored->getScalarType();
    uint64_t each = module.getDataLayout().getTypeStoreSize(element);
    unsigned type =
        isPowerOf2_64(each) && each <= maxElementBytes
            ? Log2_64(each) + (element->isFloatingPointTy() ? floatType : 0)
            : 0;
    Value *lanes = ConstantPointerNull::get(builder.getPtrTy());
    builder.SetInsertPoint(&store);
    if (mask) {
      mask = builder.CreateZExt(mask, mask->getType()->getWithNewBitWidth(8));
      lanes = IRBuilder<>(&store.getFunction()->front().front())
                  .CreateAlloca(mask->getType());
      builder.CreateStore(mask, lanes);
    }
    call("_store", builder.getVoidTy(),
         {address, builder.CreateZExtOrTrunc(bytes, size),
          builder.getInt32(type), lanes, array, text(what)});
  }

  /// The last `slots` arguments of `function` take the nest's outputs.
  void announceStores(Function &function, size_t slots) {
    // These would let each form's code give other bits.
    for (StringRef name : {"no-infs-fp-math", "no-nans-fp-math",
                           "no-signed-zeros-fp-math", "unsafe-fp-math"})
      function.removeFnAttr(name);
    SmallVector<AllocaInst *> locals;
    for (Instruction &at : function.getEntryBlock())
      if (auto *local = dyn_cast<AllocaInst>(&at))
        locals.push_back(local);
    const DataLayout &layout = module.getDataLayout();
    for (Instruction *at :
         to_vector(make_pointer_range(instructions(function)))) {
      auto *intrinsic = dyn_cast<IntrinsicInst>(at);
      Intrinsic::ID id = intrinsic ? intrinsic->getIntrinsicID() : 0;
      if (id == Intrinsic::minnum || id == Intrinsic::maxnum)
        flags |= ignoresSignOfZero;
      if (auto *fork = dyn_cast<CallBase>(at);
          fork && fork->getCalledOperand()->getName().starts_with("__kmpc"))
        flags |= hasThreads;

      if (auto *block = dyn_cast<MemIntrinsic>(at)) {
        announce(*at, block->getRawDest(), block->getLength(),
                 builder.getInt8Ty(), nullptr, slots);
      } else if (isa<StoreInst>(at) || id == Intrinsic::masked_store) {
        Type *type = at->getOperand(0)->getType();
        announce(*at, at->getOperand(1),
                 ConstantInt::get(size, layout.getTypeStoreSize(type)), type,
                 intrinsic ? intrinsic->getArgOperand(2) : nullptr, slots);
      } else if (isa<ReturnInst>(at)) {
        // Another part of the nest may have stored into them.
        builder.SetInsertPoint(at);
        for (AllocaInst *local : locals)
          if (std::optional<TypeSize> bytes = local->getAllocationSize(layout))
            call("_forget", builder.getVoidTy(),
                 {local, ConstantInt::get(size, *bytes)});
      }
    }
  }

  Nest &nest;
  Speller spell;
  Function &parent;
  Module &module;
  IRBuilder<> builder;
  IntegerType *size;
  StructType *record = nullptr;
  StringMap<Constant *> texts;
  unsigned flags = 0;
};
} // namespace

std::optional<std::string>
dspc::verifyNest(Nest &nest, FunctionAnalysisManager &fam, Speller spell) {
  Function &parent = *nest.blocks.front()->getParent();
  if (parent.hasFnAttribute(mappedAttrName))
    return "it runs in a mapped loop, perhaps on several cores at once";
  Nest original = {nest.blocks, nest.exits, {}, {}, nullptr, {}, nest.location};
  Function *source = copyVerbatim(original, fam);
  if (CallBase *call = revealStores(*source, {})) {
    std::string name = quoted(*call, spell, "a function");
    source->eraseFromParent();
    return "it calls " + name + ", whose stores cannot be undone";
  }
  source->setName(parent.getName() + ".source");
  makeComparable(*source);
  adoptFunction(*source, nest);
  Verifier(nest, spell).run(*source, original.inputs);
  return std::nullopt;
}
