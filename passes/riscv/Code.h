//===- Code.h - Several listings, and where their symbols lead ------------===//

#ifndef DSPC_PASSES_RISCV_CODE_H
#define DSPC_PASSES_RISCV_CODE_H

#include "passes/riscv/Listing.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace dspc::riscv {

struct Place {
  const Listing *listing;
  const Section *section;
  const Item *item;

  /// The first item from here on that is not alignment.
  Place aligned() const {
    Place place = *this;
    while (place.item->isAlignment)
      ++place.item;
    return place;
  }
  Place next() const { return {listing, section, item + 1}; }
  bool isEnd() const { return item == &section->items.back(); }
  const Statement &instruction() const { return *item->instruction; }
};

class Code {
public:
  /// Unless `isWhole`, other code may call any global symbol, replace any weak
  /// one, and take the calls of any other.
  Code(llvm::ArrayRef<std::unique_ptr<Listing>> listings, bool isWhole);

  /// Every instruction, in the order of each section.
  llvm::ArrayRef<Place> instructions() const { return all; }
  /// Where `symbol` leads from `listing`; nothing if that is not known.
  std::optional<Place> find(const Listing &listing,
                            llvm::StringRef symbol) const;
  /// The target of a branch, or of a direct jump or call.
  llvm::Expected<std::optional<Place>> targetOf(Place transfer) const;
  /// How many NOPs without a label follow `place`, up to `most`.
  static unsigned nopsAfter(Place place, unsigned most);

  /// How control can arrive other than by name.
  struct Entrances {
    /// By an indirect jump or call, or from other code.
    llvm::SetVector<const Item *> taken;
    llvm::SetVector<const Item *> trapHandlers;
    /// Entries of tables of jumps, which have to keep their distances.
    llvm::DenseSet<const Item *> rigid;
  };
  /// Fails where code computes an address that padding would falsify.
  llvm::Expected<Entrances> findEntrances(unsigned delaySlots) const;

  llvm::ArrayRef<std::unique_ptr<Listing>> listings;
  bool isWhole;

private:
  bool mayBeRedirected(Place transfer) const;

  std::vector<Place> all;
  /// The listing whose definition of a global symbol the linker takes.
  llvm::StringMap<const Listing *> homes;
};

} // namespace dspc::riscv

#endif
