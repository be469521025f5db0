//===- Map.h - Map a whole program onto a machine's cores and banks -------===//

#ifndef DSPC_PASSES_PIPELINE_MAP_H
#define DSPC_PASSES_PIPELINE_MAP_H

#include "passes/pipeline/Pipeline.h"
#include "support/SourceNames.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace dspc {

/// Whether `options` leave anything to map.
bool mapsLoops(const PipelineOptions &options);

/// Maps the loops of `program`, and reports each decision as an LLVM remark.
llvm::Error mapProgram(llvm::Module &program,
                       llvm::FunctionAnalysisManager &fam,
                       const PipelineOptions &options,
                       const SourceNames &names);

/// Outlines the same loops, and returns the MLIR that would run them: as it is
/// found, or once it is mapped.
llvm::Expected<std::string> printMapping(llvm::Module &program,
                                         llvm::FunctionAnalysisManager &fam,
                                         const PipelineOptions &options,
                                         const SourceNames &names,
                                         bool isMapped);

} // namespace dspc

#endif
