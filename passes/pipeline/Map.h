//===- Map.h - Map a whole program onto a machine's cores and banks -------===//

#ifndef DSPC_PASSES_PIPELINE_MAP_H
#define DSPC_PASSES_PIPELINE_MAP_H

#include "passes/pipeline/Printout.h"

namespace dspc {

/// Whether `options` leave anything to map in this run.
bool mapsLoops(const PipelineOptions &options);

/// Maps the loops of `program`, and reports each decision as an LLVM remark.
llvm::Error mapProgram(llvm::Module &program, Session &session,
                       Printout &printout);

/// Only outlines those loops, and returns the MLIR that would run them.
std::string printParallelLoops(llvm::Module &program, Session &session);

} // namespace dspc

#endif
