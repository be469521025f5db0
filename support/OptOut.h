//===- OptOut.h - What the user has asked dspc to leave alone -------------===//

#ifndef DSPC_SUPPORT_OPTOUT_H
#define DSPC_SUPPORT_OPTOUT_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"

namespace dspc {

/// What the front end makes of `dspc_off`, and of the pragma before a function.
constexpr llvm::StringLiteral offAttrName = "dspc-off";

/// Whether `function` is not to be made faster at the price of its size or
/// shape.
inline bool isTurnedOff(const llvm::Function &function) {
  return function.hasFnAttribute(offAttrName) || function.hasOptNone() ||
         function.hasOptSize();
}

/// The property of a loop before which `#pragma dspc off` stands.
constexpr llvm::StringLiteral offLoopProperty = "dspc.off";

inline bool isTurnedOff(const llvm::Loop &loop) {
  return llvm::findOptionMDForLoop(&loop, offLoopProperty) != nullptr;
}

} // namespace dspc

#endif
