//===- Embed.h - What a compile leaves in its object for the link ---------===//

#ifndef DSPC_TOOLS_DRIVER_EMBED_H
#define DSPC_TOOLS_DRIVER_EMBED_H

#include "support/SourceNames.h"
#include "tools/driver/Detour.h"
#include "tools/driver/Flags.h"
#include "tools/link/InputObject.h"
#include "tools/link/Summary.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace dspc {

/// Named metadata of embedded bitcode: one tuple with the driver's flags that
/// the IR does not carry, of which the first is the -O level.
constexpr llvm::StringLiteral flagsMetadataName = "dspc.flags";

/// Lasts for one run of the compiler. On a machine with banks or several cores,
/// it embeds the bitcode from before optimization, and the functions' frames.
/// With -flto on the host, that bitcode goes into a summary.
class Embedder {
public:
  /// Adjusts the options of `compiler`, which must not have started.
  Embedder(clang::CompilerInstance &compiler, const Flags &flags,
           bool isOptimized);

  bool keepsBitcode() const { return keepsModule; }
  /// Whether the link is sure to follow, and to optimize the bitcode.
  bool isDeferred() const { return keepsBitcode() && flags.isDeferred; }

  void beforeOptimization(llvm::Module &module, const SourceNames &names,
                          bool addedLocations);
  /// Returns whether `module` has changed.
  bool afterOptimization(llvm::Module &module);
  /// Writes the output that the compiler was asked for, once it has run.
  llvm::Error finish();

private:
  std::vector<std::string> flagsToRecord() const;

  clang::CompilerInstance &compiler;
  const Flags &flags;
  bool keepsModule = false, keepsFrames = false, keepsSummary = false;
  Summary summary;
  /// Where the compiler writes the object instead.
  std::optional<Detour> unsealed;
  std::string kept;
};

/// The bitcode in `object`, unless `ld -r` or `objcopy` has made it untrue.
std::optional<llvm::MemoryBufferRef> bitcodeOf(const InputObject &object);

/// Ties the bitcode in the object at `from`, if it has any, to the rest of that
/// object, and writes the result to `to`.
llvm::Error sealBitcode(llvm::StringRef from, llvm::StringRef to);

} // namespace dspc

#endif
