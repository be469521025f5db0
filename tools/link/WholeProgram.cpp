//===- WholeProgram.cpp - Merge the objects' bitcode, and compile it once -===//
//
// Nothing is internalized, so the result can stand wherever its parts stood.
// An attribute tells the mapping which variables have to keep their layout.
//
//===----------------------------------------------------------------------===//

#include "tools/link/WholeProgram.h"

#include "passes/riscv/Assembler.h"
#include "support/Markers.h"
#include "tools/Output.h"
#include "tools/driver/Embed.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;
using namespace dspc;

static void addWords(StringRef text, StringSet<> &words) {
  auto isLetter = [](char c) {
    return isAlnum(c) || c == '_' || c == '.' || !isASCII(c);
  };
  while (!(text = text.drop_until(isLetter)).empty()) {
    words.insert(text.take_while(isLetter));
    text = text.drop_while(isLetter);
  }
}

/// Whatever the assembly in `module` could mean as a symbol.
static StringSet<> wordsInAssembly(const Module &module) {
  StringSet<> words;
  addWords(module.getModuleInlineAsm(), words);
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction))
        if (const auto *code = dyn_cast<InlineAsm>(call->getCalledOperand()))
          addWords(code->getAsmString(), words);
  return words;
}

/// The labels that the assembly outside of functions defines.
static SmallVector<StringRef> labelsIn(const Module &module) {
  SmallVector<StringRef> statements, labels;
  SplitString(module.getModuleInlineAsm(), statements, "\n;");
  for (StringRef statement : statements)
    if (auto [label, rest] = statement.trim().split(':');
        statement.contains(':') && !all_of(label, isDigit) &&
        none_of(label, isSpace))
      labels.push_back(label);
  return labels;
}

/// A name that assembly in `module` relies on, and that `other` has too.
static std::optional<StringRef> contestedName(const Module &module,
                                              const Module &other) {
  StringSet<> words = wordsInAssembly(module);
  for (const GlobalValue &theirs : other.global_values())
    if (words.contains(theirs.getName()))
      if (const GlobalValue *ours = module.getNamedValue(theirs.getName());
          ours && (ours->hasLocalLinkage() || theirs.hasLocalLinkage()))
        return theirs.getName();
  SmallVector<StringRef> theirLabels = labelsIn(other);
  for (StringRef label : labelsIn(module))
    if (const GlobalValue *theirs = other.getNamedValue(label);
        is_contained(theirLabels, label) ||
        (theirs && !theirs->isDeclaration()))
      return label;
  return std::nullopt;
}

/// Why the two cannot become one module; empty if they can.
static std::string obstacleToMerging(const Module &whole, const Module &part) {
  SmallVector<Module::ModuleFlagEntry> settings;
  part.getModuleFlagsMetadata(settings);
  for (auto [behavior, key, value] : settings)
    if (Metadata *other = whole.getModuleFlag(key->getString());
        behavior == Module::Error && other && other != value)
      return ("its '" + key->getString() + "' differs").str();
  for (std::optional<StringRef> name :
       {contestedName(whole, part), contestedName(part, whole)})
    if (name)
      return ("assembly names '" + *name + "', of which there are two").str();
  return {};
}

/// The linker says that better, and knows the options that allow it.
static bool definesAnythingTwice(ArrayRef<InputObject> objects) {
  StringSet<> names;
  for (const InputObject &object : objects)
    if (bitcodeOf(object))
      for (const InputObject::Global &global : object.globals())
        if (global.isDefined && !global.isWeak && !global.isCommon &&
            !names.insert(global.name).second)
          return true;
  return false;
}

namespace {
class Merger {
public:
  Merger(const LinkJob &job, LinkInputs &inputs) : job(job), inputs(inputs) {
    context.setDiagnosticHandlerCallBack(
        [](const DiagnosticInfo *info, void *text) {
          raw_string_ostream os(*static_cast<std::string *>(text));
          DiagnosticPrinterRawOStream printer(os);
          if (info->getSeverity() == DS_Error)
            info->print(printer);
        },
        &problem);
  }

  Expected<unsigned> run(StringRef output) {
    std::vector<InputObject> rest;
    size_t position = 0;
    for (InputObject &object : inputs.objects) {
      position = whole ? position : rest.size();
      Expected<bool> isMerged = merge(object);
      if (!isMerged)
        return isMerged.takeError();
      if (!*isMerged)
        rest.push_back(std::move(object));
    }
    inputs.objects = std::move(rest);
    if (!whole)
      return job.flags.coresInUse();

    std::string name = join(sources, "+");
    whole->setSourceFileName(name);
    // Calls of these must reach the linker as calls.
    for (StringRef symbol : inputs.redirected.keys())
      if (GlobalValue *value = whole->getNamedValue(symbol);
          value && value->hasExternalLinkage() && !value->isDeclaration())
        value->setLinkage(GlobalValue::WeakAnyLinkage);
    std::vector<std::string> line = commandLine(output);
    SmallVector<const char *> words =
        map_to_vector(line, std::mem_fn(&std::string::c_str));
    Expected<Flags> flags =
        extractFlags(words, opt::Visibility(clang::options::ClangOption));
    if (!flags)
      return createFileError(name, flags.takeError());

    // The new code may call for archive members that see further variables.
    markExposed(nullptr);
    for (;;) {
      Expected<InputObject> object = compile(line, name);
      if (!object)
        return object.takeError();
      if (Error error = inputs.insert(position, std::move(*object)))
        return error;
      if (!markExposed(&inputs.objects[position]))
        return flags->coresInUse();
      inputs.objects.erase(inputs.objects.begin() + position);
    }
  }

private:
  Expected<bool> merge(const InputObject &object) {
    std::optional<MemoryBufferRef> bitcode = bitcodeOf(object);
    if (!bitcode ||
        object.elf().getArch() != riscv::tripleOf(*job.flags.machine).getArch())
      return false;
    std::unique_ptr<Module> part;
    if (Error error = parseBitcodeFile(*bitcode, context).moveInto(part))
      return createFileError(object.name(), std::move(error));
    std::string source = part->getSourceFileName();
    if (std::string obstacle = whole ? obstacleToMerging(*whole, *part) : "";
        !obstacle.empty()) {
      job.remarkMissed(source + " is not mapped with the rest of the " +
                       "program: " + obstacle);
      return false;
    }
    takeFlags(*part);
    sources.push_back(source);
    MDNode *file = MDNode::get(
        context, MDString::get(context, std::to_string(sources.size())));
    for (GlobalObject &symbol : part->global_objects())
      if (auto *variable = dyn_cast<GlobalVariable>(&symbol);
          !symbol.isDeclaration() && (!variable || variable->isConstant()))
        symbol.setMetadata(fileMetadataName, file);
    if (!whole)
      whole = std::move(part);
    else if (Linker::linkModules(*whole, std::move(part)))
      return createStringError("cannot merge " + source +
                               " with the rest of the program: " + problem);
    return true;
  }

  void takeFlags(Module &part) {
    NamedMDNode *list = part.getOrInsertNamedMetadata(flagsMetadataName);
    for (const MDNode *node : list->operands()) {
      if (!seenFlags.insert(node).second)
        continue;
      for (const MDOperand &operand : node->operands())
        if (const auto *word = dyn_cast<MDString>(operand)) {
          if (word->getString().starts_with("-O"))
            level = std::max(level, word->getString());
          else
            recorded.emplace_back(word->getString());
        }
    }
    list->eraseFromParent();
  }

  std::vector<std::string> commandLine(StringRef output) const {
    // The compile of each object has given these warnings.
    std::vector<std::string> line = {"-Qunused-arguments", "-Wno-pass-failed",
                                     "-Wno-attribute-warning",
                                     "-Wno-inline-asm", level.str()};
    append_range(line, recorded);
    append_range(line, job.flags.forwarded);
    append_range(line, job.flags.linkFlags);
    auto isGiven = [&](StringRef start) {
      return any_of(line,
                    [&](StringRef arg) { return arg.starts_with(start); });
    };
    if ((isGiven("-fsave-optimization-record") ||
         isGiven("-foptimization-record-passes=")) &&
        !isGiven("-foptimization-record-file=")) {
      StringRef format = "yaml";
      for (StringRef flag : job.flags.linkFlags)
        if (flag.consume_front("-fsave-optimization-record="))
          format = flag;
      // In front, so that -fno-save-optimization-record still has the say.
      line.insert(
          line.begin(),
          ("-foptimization-record-file=" + output + ".opt." + format).str());
    }
    append_range(line, ArrayRef<std::string>{"-fdspc-whole-program", "-c",
                                             job.path("program.bc"), "-o",
                                             job.path("program.o")});
    return line;
  }

  /// Returns whether it has marked a variable that had no mark.
  bool markExposed(const InputObject *compiled) {
    StringSet<> seen;
    seen.insert(inputs.entry);
    seen.insert_range(inputs.requested);
    for (const InputObject &object : inputs.objects)
      if (&object != compiled)
        for (const InputObject::Global &global : object.globals())
          seen.insert(global.name);
    StringSet<> inAssembly = wordsInAssembly(*whole);
    SmallVector<GlobalValue *> exposed;
    for (bool isForCompilerOnly : {false, true})
      collectUsedGlobalVariables(*whole, exposed, isForCompilerOnly);
    for (GlobalValue &value : whole->global_values()) {
      StringRef name = GlobalValue::dropLLVMManglingEscape(value.getName());
      // A section of its own is found by `__start_NAME`, or by a script.
      if (inAssembly.contains(name) || value.hasSection() ||
          (!value.hasLocalLinkage() &&
           (inputs.isRearranged || inputs.exportsAll || seen.contains(name))))
        exposed.push_back(&value);
    }
    bool isNews = false;
    for (GlobalValue *value : exposed)
      if (auto *variable =
              dyn_cast_if_present<GlobalVariable>(value->getAliaseeObject());
          variable && !variable->getName().starts_with("llvm.") &&
          !variable->hasAttribute(exposedAttrName)) {
        variable->addAttribute(exposedAttrName);
        isNews |= !variable->isDeclaration();
      }
    return isNews;
  }

  Expected<InputObject> compile(ArrayRef<std::string> line, StringRef name) {
    if (Error error = writeFile(job.path("program.bc"), [&](raw_ostream &os) {
          WriteBitcodeToFile(*whole, os,
                             /*ShouldPreserveUseListOrder=*/true);
        }))
      return error;
    if (job.compile(line) != 0)
      return createStringError("cannot compile " + name +
                               " as a whole program");
    return job.read("program.o", name);
  }

  const LinkJob &job;
  LinkInputs &inputs;
  LLVMContext context;
  std::string problem;
  std::unique_ptr<Module> whole;
  std::vector<std::string> sources, recorded;
  SmallPtrSet<const MDNode *, 2> seenFlags;
  StringRef level = "-O2";
};
} // namespace

Expected<unsigned> dspc::compileWholeProgram(const LinkJob &job,
                                             LinkInputs &inputs,
                                             StringRef output) {
  if (!job.flags.enabled || definesAnythingTwice(inputs.objects))
    return job.flags.coresInUse();
  return Merger(job, inputs).run(output);
}
