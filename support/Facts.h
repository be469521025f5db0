//===- Facts.h - How flow facts and their markers are spelled -------------===//
//
// From the front end, both travel as the names of symbols, which survive
// whatever comes between.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_SUPPORT_FACTS_H
#define DSPC_SUPPORT_FACTS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/JSON.h"

namespace dspc {

/// A call of a function called this, and then a name, passes that marker.
constexpr llvm::StringLiteral markerPrefix = "dspc.marker ";
/// A variable called this, and then a JSON object, states a fact in the form
/// that docs/flow-facts.md gives.
constexpr llvm::StringLiteral factPrefix = "dspc.fact ";
/// Holds each fact as a string, until the module's assembly takes them.
constexpr llvm::StringLiteral factsMetadataName = "dspc.facts";
std::vector<llvm::json::Object> readFacts(const llvm::Module &module);
/// The most iterations of each loop with a fact, by the marker of its body.
llvm::StringMap<uint64_t> readWrittenBounds(const llvm::Module &module);

/// In the IR, a marker is this piece of assembly, and then its name.
constexpr llvm::StringLiteral markerComment = "# marker ";

/// Starts the assembly by which a mapped loop claims the chip.
constexpr llvm::StringLiteral claimComment = "# claim\n";

/// Empty if `instruction` is no marker.
inline llvm::StringRef markerName(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const auto *code =
      call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand())
           : nullptr;
  llvm::StringRef text = code ? code->getAsmString() : "";
  return text.consume_front(markerComment) ? text : "";
}

} // namespace dspc

#endif
