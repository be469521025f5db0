//===- Checker.h - Whether a program is safe on a machine -----------------===//

#ifndef DSPC_TIMING_HAZARDS_CHECKER_H
#define DSPC_TIMING_HAZARDS_CHECKER_H

#include "timing/isa/Program.h"

namespace dspc::hazards {

/// Checks hazards, delay slots, registers and extensions on every path. Prints
/// each finding and then a summary to `os`, and says whether there were none.
bool checkProgram(const isa::Program &program, const Machine &machine,
                  llvm::raw_ostream &os);

} // namespace dspc::hazards

#endif
