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

/// Clang carries the marks into the IR. That of a function is this annotation.
constexpr llvm::StringLiteral offAnnotation = "dspc.off";

/// A plugin can attach nothing of its own to a loop. So its mark is its
/// alignment, shifted beyond any that a source can ask for.
constexpr unsigned offCarrierShift = 13;

/// Replaces the marks by the attribute and the property; annotations would keep
/// unused functions alive. Returns whether there were any.
bool lowerOptOuts(llvm::Module &module);

} // namespace dspc

#endif
