//===- Markers.h - How LLVM IR spells what becomes a spec op --------------===//

#ifndef DSPC_SUPPORT_MARKERS_H
#define DSPC_SUPPORT_MARKERS_H

#include "llvm/ADT/StringRef.h"

namespace dspc {

/// `void(i1)`, for `spec.expect`.
constexpr llvm::StringLiteral expectMarker = "dspc.expect";
/// `void(...)`, for `spec.candidate`: the value, an i1 for each of `size` and
/// `factor`, and an i64 or poison for each version.
constexpr llvm::StringLiteral candidateMarker = "dspc.candidate";
/// `void(i64 min, i64 max)`, for `spec.bounds`; also the name of the loop
/// property `!{!"dspc.bounds", i64 MIN, i64 MAX}` that holds the two until a
/// module is shown as MLIR.
constexpr llvm::StringLiteral boundsMarker = "dspc.bounds";
/// What `spec.race` is lowered to, and what runtime/race.c has for it.
constexpr llvm::StringLiteral raceMarker = "dspc.race",
                              racePrefix = "__dspc_race_",
                              raceEnterName = "__dspc_race_enter",
                              raceLeaveName = "__dspc_race_leave";
/// `void(i1 holds, i1 isFinal)`, ahead of a `spec.require` in a build that
/// records a profile. The rest of the name is the requirement.
constexpr llvm::StringLiteral testMarker = "dspc.test:";
/// What runtime/profile.c has.
constexpr llvm::StringLiteral profilePrefix = "__dspc_profile_",
                              profileChooseName = "__dspc_profile_choose";
/// The function of runtime/level.c.
constexpr llvm::StringLiteral levelFunctionName = "__dspc_level";
/// The intrinsic for `spec.fence`, which may have a suffix for its type.
constexpr llvm::StringLiteral fenceIntrinsic = "llvm.arithmetic.fence";
/// An attribute of a global that code without bitcode can see.
constexpr llvm::StringLiteral exposedAttrName = "dspc-exposed";
/// Metadata of a function or a constant in a whole program, which is the same
/// for all that come from one file.
constexpr llvm::StringLiteral fileMetadataName = "dspc.file";
/// An attribute of a function that mapping has made, whose loops are no
/// source's.
constexpr llvm::StringLiteral driverAttrName = "dspc-driver";
/// An attribute of the function that has become the body of a mapped loop.
constexpr llvm::StringLiteral mappedAttrName = "dspc-mapped";
/// A property of a loop that runs only while its mapped form cannot.
constexpr const char *standbyMarker = "dspc.standby";
/// On a loop for a machine that may run more often than any loop of the source.
/// It gets no source line, so that no bound written for one applies to it.
constexpr llvm::StringLiteral reshapedAttrName = "dspc.reshaped";
/// What the names of the functions in runtime/verify.c start with.
constexpr llvm::StringLiteral verifyFunctionName = "__dspc_verify";

} // namespace dspc

#endif
