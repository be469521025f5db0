//===- Outlining.h - Functions that are made from part of another ---------===//

#ifndef DSPC_PASSES_PREPARE_OUTLINING_H
#define DSPC_PASSES_PREPARE_OUTLINING_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace dspc {

/// `name`, or that with the first number that is free in `module`.
std::string freeName(const llvm::Module &module, const llvm::Twine &name);

/// A nameless function in the module of `parent`, with a parameter for each of
/// `inputs` and then `slots` pointers. `copies` gets the former.
llvm::Function *createFunction(llvm::Function &parent, llvm::Type *result,
                               llvm::ArrayRef<llvm::Value *> inputs,
                               unsigned slots, llvm::ValueToValueMapTy &copies);

/// Appends copies of `blocks` to `function`, and notes them in `copies`. They
/// still use the originals' values and blocks.
llvm::SmallVector<llvm::BasicBlock *>
copyBlocks(llvm::ArrayRef<llvm::BasicBlock *> blocks, llvm::Function &function,
           llvm::ValueToValueMapTy &copies);

/// Makes `blocks` use what `copies` has for each value. They lose their debug
/// records, so that -g cannot change what becomes of them.
void remapCopies(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                 llvm::ValueToValueMapTy &copies);

/// Makes `function` internal, with the attributes of `parent` and with debug
/// info of its own, from `start` on.
void adoptFunction(llvm::Function &function, const llvm::Function &parent,
                   const llvm::DebugLoc &start);

/// Makes `function` internal, and has its code generated as that of `parent`
/// is.
void inheritAttributes(llvm::Function &function, const llvm::Function &parent);

} // namespace dspc

#endif
