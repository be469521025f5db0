//===- Fingerprints.cpp - Tell whether a function is still the same -------===//

#include "passes/profile/Fingerprints.h"
#include "llvm/Support/Path.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"

using namespace llvm;
using namespace dspc;

Fingerprints::Fingerprints(Module &module, FunctionAnalysisManager &fam) {
  for (Function &function : module) {
    const DISubprogram *source = function.getSubprogram();
    if (function.isDeclaration() || !source)
      continue;
    const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
    if (loops.empty())
      continue;
    stable_hash hash = StructuralHash(function, /*DetailedHash=*/true);
    // A profile names loops by their places.
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (DebugLoc start = loop->getStartLoc())
        hash = stable_hash_combine(hash, start.getLine() - source->getLine(),
                                   start.getCol());
    SmallString<128> file = source->getFilename();
    sys::path::make_absolute(source->getDirectory(), file);
    sys::path::remove_dots(file, /*remove_dot_dot=*/true);
    prints.insert({{source->getName().str(), source->getLine()},
                   {file.str().str(), source->getName().str(),
                    source->getLine(), utohexstr(hash)}});
  }
}

const Fingerprints::Print *Fingerprints::around(const DILocation *place) const {
  if (!place)
    return nullptr;
  const DISubprogram *source = place->getScope()->getSubprogram();
  auto found = prints.find({source->getName().str(), source->getLine()});
  return found == prints.end() ? nullptr : &found->second;
}

StringRef dspc::identify(const Value &value, const DILocation *&place) {
  if (isa<SExtInst, ZExtInst, TruncInst>(value))
    return identify(*cast<CastInst>(value).getOperand(0), place);
  place = isa<Argument, PHINode>(value) || !isa<Instruction>(value)
              ? nullptr
              : cast<Instruction>(value).getDebugLoc().get();
  // Clang and LLVM add suffixes, as in `n.addr.0`.
  return place ? "" : value.getName().split('.').first;
}
