//===- Flow.h - Carry flow facts from the source into the object ----------===//
//
// A marker is an empty piece of inline assembly with a side effect. Whatever
// LLVM does, its copies then run exactly as often as the source passes it, so
// a relation between counts of markers stays true without being updated.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_FLOW_FLOW_H
#define DSPC_PASSES_FLOW_FLOW_H

#include "llvm/IR/BasicBlock.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/JSON.h"

namespace llvm {
class Loop;
class TargetPassConfig;
} // namespace llvm

namespace dspc::flow {

void addMarker(const llvm::Twine &name, llvm::BasicBlock::iterator before);
void addFact(llvm::Module &module, llvm::json::Object fact);

/// Says something of `function` in the linked program, if it is still there.
void addNote(llvm::Function &function, llvm::StringRef name);

bool holdsMarker(const llvm::Loop &loop);

/// Turns what the front end has left into markers and metadata. Returns whether
/// there was anything.
bool takeFacts(llvm::Module &module);

/// Notes what only a file's unoptimized code shows: which functions it calls
/// itself, and on which lines its loops stand.
void surveySource(llvm::Module &module);

/// Drops each written loop bound that the loop's own count makes needless,
/// since its markers would hinder the optimizer, and each that is wrong; with
/// `warns`, saying so. Returns whether it changed anything.
bool checkWrittenBounds(llvm::Module &module,
                        llvm::FunctionAnalysisManager &fam, bool warns);

/// Adds a fact for each loop whose count has a constant bound. It is for code
/// that no pass will change again.
void proveBounds(llvm::Module &module, llvm::FunctionAnalysisManager &fam);

/// Writes the facts into the module's assembly. Returns whether there were any.
bool emitFacts(llvm::Module &module);

/// Makes the back end record the address of each marker.
void recordMarkers(llvm::TargetPassConfig &config);

/// Makes it record the notes too. Comes before `recordMarkers`.
void recordNotes(llvm::TargetPassConfig &config);

} // namespace dspc::flow

#endif
