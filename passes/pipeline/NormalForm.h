//===- NormalForm.h - Show mapping the loops that a spelling hides --------===//

#ifndef DSPC_PASSES_PIPELINE_NORMALFORM_H
#define DSPC_PASSES_PIPELINE_NORMALFORM_H

#include "passes/pipeline/Session.h"
#include "passes/prepare/Folding.h"

namespace dspc {

/// For each outermost nest that `isHidden` and whose normal form has a parallel
/// loop, puts that form and its guard into `function`. The source's loops stay
/// for when the guard fails. Returns whether there was any.
bool normalizeNests(llvm::Function &function, Session &session,
                    const Folding &folding,
                    llvm::function_ref<bool(llvm::Loop &)> isHidden);

} // namespace dspc

#endif
