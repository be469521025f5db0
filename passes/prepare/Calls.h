//===- Calls.h - What can be cloned or inlined, and what clang inlines ----===//

#ifndef DSPC_PASSES_PREPARE_CALLS_H
#define DSPC_PASSES_PREPARE_CALLS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

#include <optional>
#include <string>

namespace dspc {

/// The function that `value` calls, if it is a call and the body is here.
llvm::Function *definedCallee(const llvm::Value &value);

llvm::SmallVector<llvm::Function *> calleesFirst(llvm::Module &module);

/// Whether the source asks that `function` stay as it is, or stay small.
bool isLeftAlone(const llvm::Function &function);

/// Whether `function` runs on glibc or musl, where `__errno_location` finds
/// `errno` and rounding to an integer never sets it.
bool hasKnownLibm(const llvm::Function &function);

/// Whether link-time optimization may pass `function` constants from other
/// files.
bool mayBeCalledAtLink(const llvm::Function &function);

/// Why a clone of `function` could behave differently, if it could.
std::optional<std::string> whyNotClonable(const llvm::Function &function);

/// Whether `call` is one that may go to a clone instead.
bool isRedirectable(llvm::CallBase &call, llvm::FunctionAnalysisManager &fam);

enum class Inlining : std::uint8_t { Likely, Possible, Unlikely };

/// Whether `call` will be inlined. Clang decides later, on simpler code, so
/// `Possible` covers a wide margin.
Inlining forecastInlining(llvm::CallBase &call,
                          llvm::FunctionAnalysisManager &fam);

/// Whether inlining `call` into `caller` keeps what the program does. That may
/// be another function than the one that holds `call` now.
bool mayInline(llvm::CallBase &call, const llvm::Function &caller,
               llvm::FunctionAnalysisManager &fam);

/// Whether the body of `callee` is sure to be the one that a call of it runs.
bool isFinalDefinition(const llvm::Function &callee);

/// The bytes of the local variables of `function` that have a fixed size.
uint64_t localBytes(const llvm::Function &function);

/// Whether the local variables of `callee` are too large to be part of each
/// frame of a recursion.
bool burdensRecursion(const llvm::Function &callee);

/// Whether clang inlines `call` at any size, since that removes the callee.
bool isOnlyCall(const llvm::CallBase &call);

/// The static functions that clang merges into `function`, directly or not,
/// because nothing else calls them. It may stop once they have `enough`
/// operations.
llvm::SmallSetVector<llvm::Function *, 4>
findPrivateCallees(llvm::Function &function, int64_t enough = INT64_MAX);

/// The operations of `function` and of what may be inlined into it.
int64_t sizeAfterInlining(llvm::Function &function,
                          llvm::FunctionAnalysisManager &fam);

/// Cloning makes calls the only ones to their callees, and clang inlines those
/// at any size. This prevents it for `call` unless it was due anyway.
void keepOutOfLine(llvm::CallBase &call, llvm::FunctionAnalysisManager &fam);

} // namespace dspc

#endif
