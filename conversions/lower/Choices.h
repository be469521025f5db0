//===- Choices.h - What a guard asks the runtime --------------------------===//

#ifndef DSPC_CONVERSIONS_LOWER_CHOICES_H
#define DSPC_CONVERSIONS_LOWER_CHOICES_H

#include "dialects/spec/Spec.h"

namespace dspc {

/// Adds the requirement that `op` stands for.
void lowerRace(spec::RaceOp op);

/// Adds what runtime/profile.c needs to the guard of `version`.
void profileGuard(spec::VersionOp version);

/// If `version` is for a level of vectors, requires that the processor has it,
/// and keeps that level from fusing what the function's own would not.
void requireLevel(spec::VersionOp version);

/// Lets `function`, which has the code of `version`, use that level.
void enableLevel(mlir::Operation *function, spec::VersionOp version);

} // namespace dspc

#endif
