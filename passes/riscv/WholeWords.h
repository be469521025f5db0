//===- WholeWords.h - Atomics on parts of a word, by swapping the word ----===//

#ifndef DSPC_PASSES_RISCV_WHOLEWORDS_H
#define DSPC_PASSES_RISCV_WHOLEWORDS_H

#include "machines/Machine.h"

#include "llvm/IR/Module.h"

namespace dspc::riscv {

/// LLVM masks and merges a byte between `lr` and `sc`, where only 16
/// instructions may stand, NOPs included. For a pipeline that needs NOPs, this
/// moves that work into a loop around a swap of the whole word. Returns whether
/// it has changed anything.
bool swapWholeWords(llvm::Module &module, const Machine &machine);

} // namespace dspc::riscv

#endif
