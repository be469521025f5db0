//===- Summary.h - What a file keeps for a link with -flto ----------------===//

#ifndef DSPC_TOOLS_LINK_SUMMARY_H
#define DSPC_TOOLS_LINK_SUMMARY_H

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace dspc {

/// Named metadata of kept bitcode, if its locations are only for dspc's
/// remarks.
constexpr llvm::StringLiteral addedLocationsName = "dspc.added_locations";

struct Summary {
  /// Of a module from before optimization.
  static Summary of(llvm::Module &module);
  /// What `write` has put in the bitcode `file`; empty if nothing.
  static llvm::Expected<Summary> read(llvm::MemoryBufferRef file);
  void write(llvm::Module &module) const;

  bool isEmpty() const { return offered.empty() && wanted.empty(); }

  /// The functions that other files may borrow.
  std::vector<std::string> offered;
  /// Those of other files that its loops call, or that it passes constants.
  std::vector<std::string> wanted;
  /// The module from before optimization.
  std::string bitcode;
};

} // namespace dspc

#endif
