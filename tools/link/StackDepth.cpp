//===- StackDepth.cpp - An estimate of the stack that a program needs -----===//

#include "tools/link/StackDepth.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace dspc;

/// For start-up code, the runtime and libc, of which the reduction of a large
/// argument of `sin` goes the deepest.
static constexpr uint64_t libraryAllowance = 1280;
/// Registers are not allocated yet, so spills are guessed from the code's size.
static constexpr uint64_t maxSpillWords = 256, instructionsPerSpill = 4;

/// Functions that stand for sets: they call all whose address is taken, all
/// that are forked, and all that an interrupt may run.
static constexpr StringLiteral anyPointer = "<pointer>", anyRegion = "<region>",
                               anyHandler = "<handler>";
/// In front of a name that only its own module knows.
static constexpr char localMark = ' ';

static std::string nameOf(const GlobalValue &value) {
  std::string name =
      json::fixUTF8(GlobalValue::dropLLVMManglingEscape(value.getName()));
  return value.hasLocalLinkage() ? localMark + name : name;
}

/// -1 if it has no fixed size.
static int64_t frameBytes(const Function &function) {
  const DataLayout &layout = function.getDataLayout();
  uint64_t bytes = 0, words = 4, outgoing = 0;
  for (const Instruction &instruction : instructions(function)) {
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      outgoing = std::max<uint64_t>(outgoing, call->arg_size());
    const auto *slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot)
      continue;
    std::optional<TypeSize> size = slot->getAllocationSize(layout);
    if (!slot->isStaticAlloca() || !size || size->isScalable())
      return -1;
    bytes += size->getFixedValue() + slot->getAlign().value() - 1;
  }
  words += 2 * outgoing + (function.isVarArg() ? 8 : 0) +
           std::min(function.getInstructionCount() / instructionsPerSpill,
                    maxSpillWords);
  return alignTo(bytes + words * layout.getPointerSize(), 16);
}

static const GlobalValue *functionIn(const Value *value) {
  const auto *global = dyn_cast<GlobalValue>(value->stripPointerCasts());
  return global && global->getValueType()->isFunctionTy() ? global : nullptr;
}

std::string dspc::describeFrames(const Module &module) {
  json::Object all;
  auto describe = [&](std::string name, int64_t frame, json::Array calls) {
    all[std::move(name)] =
        json::Object{{"frame", frame}, {"calls", std::move(calls)}};
  };
  json::Array taken, regions, handlers;
  for (const GlobalAlias &alias : module.aliases())
    if (const GlobalValue *target = functionIn(alias.getAliasee())) {
      describe(nameOf(alias), 0, json::Array{nameOf(*target)});
      taken.push_back(nameOf(alias));
    }
  for (const Function &function : module) {
    if (function.hasAddressTaken())
      taken.push_back(nameOf(function));
    if (function.hasFnAttribute("interrupt") ||
        (function.getName() != "main" &&
         StringRef(module.getModuleInlineAsm()).contains(function.getName()) &&
         StringRef(module.getModuleInlineAsm()).contains("mret")))
      handlers.push_back(nameOf(function));
    if (function.isDeclarationForLinker())
      continue;
    StringSet<> calls;
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || call->isInlineAsm() || call->getIntrinsicID() != 0)
        continue;
      const GlobalValue *callee = functionIn(call->getCalledOperand());
      calls.insert(callee ? nameOf(*callee) : anyPointer.str());
      if (!callee || !callee->isDeclaration())
        continue;
      if (callee->getName() == "dspc_fork" && !call->arg_empty()) {
        const GlobalValue *region = functionIn(call->getArgOperand(0));
        regions.push_back(region ? nameOf(*region) : anyPointer.str());
        calls.insert(*regions.back().getAsString());
      }
      // As `qsort` does, it may call what it is given.
      for (const Value *argument : call->args())
        if (const GlobalValue *given = functionIn(argument))
          calls.insert(nameOf(*given));
    }
    json::Array names;
    for (StringRef name : calls.keys())
      names.push_back(name.str());
    describe(nameOf(function), frameBytes(function), std::move(names));
  }
  describe(anyPointer.str(), 0, std::move(taken));
  describe(anyRegion.str(), 0, std::move(regions));
  describe(anyHandler.str(), 0, std::move(handlers));
  std::string text;
  raw_string_ostream(text) << json::Value(std::move(all)) << '\n';
  return text;
}

namespace {
class CallChains {
public:
  void add(const InputObject &object) {
    for (StringRef section : object.sections(framesSection))
      for (StringRef line : split(section.rtrim(), '\n'))
        if (std::optional<json::Value> parsed =
                expectedToOptional(json::parse(line)))
          if (const json::Object *module = parsed->getAsObject())
            addModule(*module);
    for (object::ELFSymbolRef symbol : object.elf().symbols()) {
      object::section_iterator home = cantFail(symbol.getSection());
      if (symbol.getBinding() != ELF::STB_LOCAL &&
          home != object.elf().section_end() && home->isText())
        definitions.try_emplace(cantFail(symbol.getName()), object.name());
    }
    // What other code calls, it may call from a handler.
    if (object.sections(framesSection).empty())
      for (const InputObject::Global &global : object.globals())
        if (!global.isDefined && global.name != "main")
          nodes[anyHandler].calls.emplace_back(global.name);
  }

  StackDepth depthOf(StringRef name) {
    auto found = nodes.find(name);
    if (found == nodes.end()) {
      auto home = definitions.find(name);
      if (home == definitions.end())
        return {};
      return {StackDepth::unbounded,
              ("nothing is known of '" + name + "' in " + home->second).str()};
    }
    Node &node = found->second;
    if (node.depth)
      return *node.depth;
    StringRef shown = name.drop_while([](char c) { return c != localMark; });
    std::string quoted =
        ("'" + (shown.empty() ? name : shown.drop_front()) + "'").str();
    if (!node.hasFixedFrame)
      return {StackDepth::unbounded, quoted + " has a frame of variable size"};
    // This is the answer for whoever comes back here before the end.
    node.depth = {StackDepth::unbounded,
                  name == anyPointer ? "calls through pointers may be recursive"
                                     : quoted + " may be recursive"};
    StackDepth deepest;
    for (StringRef callee : node.calls)
      if (StackDepth depth = depthOf(callee); depth.bytes > deepest.bytes)
        deepest = std::move(depth);
    deepest.bytes = SaturatingAdd(deepest.bytes, node.frame);
    return *(node.depth = std::move(deepest));
  }

private:
  /// Of all functions of one name, since a weak one may be replaced.
  struct Node {
    uint64_t frame = 0;
    bool hasFixedFrame = true;
    std::vector<std::string> calls;
    std::optional<StackDepth> depth;
  };

  void addModule(const json::Object &module) {
    ++modules;
    auto qualify = [&](StringRef name) {
      return (name.starts_with(localMark) ? utostr(modules) : "") + name.str();
    };
    for (const auto &[name, value] : module) {
      const json::Object *fields = value.getAsObject();
      const json::Array *calls = fields ? fields->getArray("calls") : nullptr;
      if (!calls)
        continue;
      Node &node = nodes[qualify(name)];
      int64_t frame = fields->getInteger("frame").value_or(-1);
      node.hasFixedFrame &= frame >= 0;
      node.frame = std::max<int64_t>(node.frame, frame);
      for (const json::Value &callee : *calls)
        node.calls.push_back(qualify(callee.getAsString().value_or("")));
    }
  }

  StringMap<Node> nodes;
  /// The object that defines each function.
  StringMap<StringRef> definitions;
  unsigned modules = 0;
};
} // namespace

StackDepths dspc::estimateStacks(ArrayRef<const InputObject *> objects) {
  CallChains chains;
  for (const InputObject *object : objects)
    chains.add(*object);
  auto deepest = [&](ArrayRef<StringRef> roots) {
    StackDepth result;
    for (StringRef root : roots)
      if (StackDepth depth = chains.depthOf(root); depth.bytes > result.bytes)
        result = std::move(depth);
    result.bytes = SaturatingAdd(result.bytes, libraryAllowance);
    return result;
  };
  // Constructors are among the functions whose address is taken.
  StackDepth first = deepest({"main", "_start", anyPointer});
  // A handler runs on top of whatever it interrupts.
  StackDepth handler = chains.depthOf(anyHandler);
  uint64_t both = SaturatingAdd(first.bytes, handler.bytes);
  if (handler.bytes > first.bytes)
    first = std::move(handler);
  first.bytes = both;
  return {first, deepest({anyRegion})};
}
