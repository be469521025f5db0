//===- HostLink.cpp - A link with -flto on the host -----------------------===//
//
// Each file that is compiled again defines what it did before. So the linker
// still decides which members of an archive it needs, and then runs LLVM's own
// link-time optimization.
//
//===----------------------------------------------------------------------===//

#include "tools/link/HostLink.h"

#include "support/Borrowed.h"
#include "tools/Output.h"
#include "tools/driver/Embed.h"
#include "tools/link/HostInputs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>
#include <set>

using namespace llvm;
using namespace dspc;

/// What one file borrows is bounded, which keeps the link's time linear.
static constexpr unsigned maxRounds = 3;
static constexpr size_t maxBorrowed = 64;

/// Whether `function` may stand for `declared`. Inlined into code for another
/// processor, it might round otherwise.
static bool fits(const Function &function, const Function &declared) {
  return function.getFunctionType() == declared.getFunctionType() &&
         all_of(declared.users(), [&](const User *user) {
           const auto *call = dyn_cast<CallBase>(user);
           return !call ||
                  call->getFunction()->getFnAttribute("target-features") ==
                      function.getFnAttribute("target-features");
         });
}

/// Moves the functions `names` of `lender` into `module`, where they fit.
static Error take(ArrayRef<StringRef> names, const HostUnit &lender,
                  Module &module, SmallVectorImpl<Function *> &taken) {
  std::unique_ptr<Module> source;
  if (Error error = getLazyBitcodeModule({lender.summary.bitcode, lender.name},
                                         module.getContext())
                        .moveInto(source))
    return error;
  if (source->getTargetTriple() != module.getTargetTriple())
    return Error::success();
  SmallVector<GlobalValue *> values;
  SmallVector<StringRef> fitting;
  for (StringRef name : names)
    if (Function *function = source->getFunction(name);
        function && fits(*function, *module.getFunction(name))) {
      values.push_back(function);
      fitting.push_back(name);
    }
  // How the code is generated is for the borrower to say.
  for (NamedMDNode &node : make_early_inc_range(source->named_metadata()))
    if (is_contained<std::initializer_list<StringRef>>(
            {"llvm.module.flags", "llvm.ident", "llvm.linker.options",
             "llvm.dependent-libraries", flagsMetadataName, addedLocationsName},
            node.getName()))
      source->eraseNamedMetadata(&node);
  source->setModuleInlineAsm("");
  if (Error error = IRMover(module).move(std::move(source), values, nullptr,
                                         /*IsPerformingImport=*/true))
    return error;
  for (StringRef name : fitting)
    taken.push_back(module.getFunction(name));
  return Error::success();
}

/// Whether `function` has a loop or arithmetic that a nest could be made of.
static bool computes(const Function &function) {
  return any_of(instructions(function), [](const Instruction &at) {
    return at.getType()->isFPOrFPVectorTy() ||
           at.getOpcode() == Instruction::Mul ||
           at.hasMetadata(LLVMContext::MD_loop);
  });
}

/// Writes the module of `unit` to `path`, with all that it borrows, and returns
/// the flags to compile that. There are none if it is not worth it.
static Expected<std::vector<std::string>>
prepare(const HostUnit &unit, const HostInputs &inputs, StringRef path) {
  LLVMContext context;
  std::unique_ptr<Module> module;
  if (Error error = parseBitcodeFile({unit.summary.bitcode, unit.name}, context)
                        .moveInto(module))
    return error;
  SmallVector<Function *> taken;
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> names(
      from_range, unit.summary.wanted);
  size_t asked = 0, searched = 0, count = 0;
  for (unsigned round = 0; round < maxRounds; ++round) {
    MapVector<const HostUnit *, SmallVector<StringRef>> byLender;
    for (StringRef name : drop_begin(names, std::exchange(asked, names.size())))
      if (const HostUnit *lender = inputs.lenderOf(name);
          lender && lender != &unit && module->getFunction(name) &&
          count++ < maxBorrowed)
        byLender[lender].push_back(name);
    for (auto &[lender, some] : byLender)
      if (Error error = take(some, *lender, *module, taken))
        return error;
    for (Function *function :
         drop_begin(taken, std::exchange(searched, taken.size())))
      for (Instruction &at : instructions(function))
        if (auto *call = dyn_cast<CallBase>(&at);
            call && call->getCalledFunction() &&
            call->getCalledFunction()->isDeclaration())
          names.insert(call->getCalledFunction()->getName().str());
  }
  std::vector<std::string> flags;
  if (none_of(make_pointee_range(taken), computes))
    return flags;
  for (Function *function : taken)
    borrow(*function);
  NamedMDNode *recorded = module->getOrInsertNamedMetadata(flagsMetadataName);
  for (const MDNode *list : recorded->operands())
    for (const MDOperand &operand : list->operands())
      if (const auto *word = dyn_cast<MDString>(operand))
        flags.emplace_back(word->getString());
  recorded->eraseFromParent();
  if (Error error = writeFile(path, [&](raw_ostream &os) {
        WriteBitcodeToFile(*module, os, /*ShouldPreserveUseListOrder=*/true);
      }))
    return error;
  return flags;
}

static Error compileAgain(HostUnit &unit, const HostInputs &inputs,
                          const Flags &flags, const std::string &stem) {
  std::string source = stem + ".bc", object = stem + ".o";
  for (StringRef path : {source, object})
    sys::RemoveFileOnSignal(path);
  Expected<std::vector<std::string>> line = prepare(unit, inputs, source);
  if (!line || line->empty())
    return line.takeError();
  std::string self = sys::fs::getMainExecutable(
      nullptr, reinterpret_cast<void *>(&compileAgain));
  // The first compile has given the warnings.
  SmallVector<StringRef> words = {
      self, "-w",  "-Qunused-arguments", "-fdspc-borrowed", "-c", source,
      "-o", object};
  append_range(words, *line);
  append_range(words, flags.linkFlags);
  if (sys::ExecuteAndWait(self, words) != 0)
    return createStringError("cannot compile '" + unit.name +
                             "' with the functions that it calls");
  unit.replacement = object;
  return Error::success();
}

/// The linker's arguments, for one that reads them from a file.
static void quoteEach(ArrayRef<std::string> args, raw_ostream &os) {
  for (StringRef arg : args) {
    sys::printArg(os, arg, /*Quote=*/true);
    os << '\n';
  }
}

Expected<int> dspc::linkForHost(ArrayRef<const char *> args,
                                const Flags &flags) {
  SmallString<128> folder;
  if (std::error_code code =
          sys::fs::createUniqueDirectory("dspc-link", folder))
    return createFileError(folder, code);
  scope_exit clean([&] { std::ignore = sys::fs::remove_directories(folder); });

  HostInputs inputs(args.drop_front());
  // Remarks come in the order of the inputs.
  bool hasRemarks = any_of(
      flags.linkFlags, [](StringRef flag) { return flag.starts_with("-R"); });
  DefaultThreadPool pool(hardware_concurrency(hasRemarks ? 1 : 0));
  std::mutex lock;
  Error errors = Error::success();
  for (auto [number, unit] : enumerate(inputs.units))
    if (any_of(unit.summary.wanted,
               [&](StringRef name) { return inputs.lenderOf(name); }))
      pool.async([&, &own = unit, stem = (folder + "/" + Twine(number)).str()] {
        Error error = compileAgain(own, inputs, flags, stem);
        std::scoped_lock held(lock);
        errors = joinErrors(std::move(errors), std::move(error));
      });
  pool.wait();
  if (errors)
    return errors;

  Expected<std::vector<std::string>> line = inputs.withReplacements(folder);
  if (!line)
    return line.takeError();
  SmallVector<StringRef> words = {args.front()};
  append_range(words, *line);
  std::string list = ("@" + folder + "/arguments").str();
  if (!sys::commandLineFitsWithinSystemLimits(args.front(), words)) {
    if (Error error = writeFile(StringRef(list).drop_front(),
                                [&](raw_ostream &os) { quoteEach(*line, os); }))
      return error;
    words = {args.front(), list};
  }
  std::string problem;
  int status = sys::ExecuteAndWait(args.front(), words, {}, {}, 0, 0, &problem);
  if (status < 0)
    return createStringError("cannot run '" + Twine(args.front()) +
                             "': " + problem);
  return status;
}
