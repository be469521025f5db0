//===- Quota.h - Count transformations, to find the one at fault ----------===//

#ifndef DSPC_SUPPORT_QUOTA_H
#define DSPC_SUPPORT_QUOTA_H

#include "llvm/ADT/Twine.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>

namespace dspc {

/// Copies share their count.
class Quota {
public:
  /// Allows everything, and says nothing.
  Quota() = default;
  explicit Quota(unsigned limit)
      : limit(limit), used(std::make_shared<unsigned>()) {}

  /// Whether the transformation `what` may be made at `place`.
  bool take(const llvm::Twine &what, const llvm::DebugLoc &place) const {
    if (!used)
      return true;
    bool isAllowed = ++*used <= limit;
    llvm::errs() << "dspc: transformation " << *used
                 << (isAllowed ? " is made: " : " is left out: ") << what
                 << " at ";
    place.print(llvm::errs());
    llvm::errs() << '\n';
    return isAllowed;
  }

private:
  unsigned limit = 0;
  std::shared_ptr<unsigned> used;
};

} // namespace dspc

#endif
