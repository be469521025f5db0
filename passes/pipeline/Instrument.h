//===- Instrument.h - Make nests record what they do ----------------------===//

#ifndef DSPC_PASSES_PIPELINE_INSTRUMENT_H
#define DSPC_PASSES_PIPELINE_INSTRUMENT_H

#include "passes/profile/Fingerprints.h"
#include "passes/recover/Nest.h"

namespace dspc {

struct InstrumentOptions {
  /// Where the program is to write.
  llvm::StringRef path;
  const Fingerprints &prints;
  Speller spell;
  /// Gives the reason why the loop at a location is left to clang.
  Speller whyLeft;
};

/// Adds calls of runtime/profile.c to `nests`, which are not connected yet, and
/// to the other outermost loops of `module`.
void instrumentNests(llvm::Module &module, llvm::MutableArrayRef<Nest> nests,
                     llvm::FunctionAnalysisManager &fam,
                     const InstrumentOptions &options);

} // namespace dspc

#endif
