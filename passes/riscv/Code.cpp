//===- Code.cpp - Several listings, and where their symbols lead ----------===//

#include "passes/riscv/Code.h"

using namespace llvm;
using namespace dspc::riscv;

/// Longer chains of `.set` are taken to lead nowhere.
static constexpr unsigned maxAliases = 64;
static constexpr int64_t mtvec = 0x305, stvec = 0x105;

Code::Code(ArrayRef<std::unique_ptr<Listing>> listings, bool isWhole)
    : listings(listings), isWhole(isWhole) {
  for (const Listing &listing : make_pointee_range(listings))
    for (const Section &section : listing.sections)
      for (const Item &item : section.items)
        if (item.instruction)
          all.push_back({&listing, &section, &item});
  for (bool isWeak : {false, true})
    for (const Listing &listing : make_pointee_range(listings))
      for (const auto &[name, symbol] : listing.symbols)
        if (symbol.isGlobal && symbol.isDefined && symbol.isWeak == isWeak)
          homes.try_emplace(name, &listing);
}

/// The item that starts `offset` bytes from `place`, with only instructions
/// between.
static std::optional<Place> moveBy(Place place, int64_t offset) {
  while (offset > 0 && place.item->instruction)
    offset -= static_cast<int64_t>(place.item++->bytes);
  while (offset < 0 && place.item != place.section->items.data() &&
         place.item[-1].instruction)
    offset += static_cast<int64_t>((--place.item)->bytes);
  return offset == 0 ? std::optional(place) : std::nullopt;
}

/// The definition in `listing` itself, and the offset that aliases add to it.
static std::optional<std::pair<Place, int64_t>> findOwn(const Listing &listing,
                                                        const Symbol &symbol) {
  const Symbol *at = &symbol;
  int64_t offset = 0;
  for (unsigned step = 0; at->alias && step < maxAliases; ++step) {
    auto found = listing.symbols.find(at->alias->symbol);
    if (found == listing.symbols.end())
      return std::nullopt;
    offset += at->alias->offset;
    at = &found->second;
  }
  if (!at->sectionAndItem)
    return std::nullopt;
  const Section &section = listing.sections[at->sectionAndItem->first];
  return {{{&listing, &section, &section.items[at->sectionAndItem->second]},
           offset}};
}

std::optional<Place> Code::find(const Listing &listing, StringRef name) const {
  const Listing *home = &listing;
  auto symbol = listing.symbols.find(name);
  if (symbol == listing.symbols.end() || !symbol->second.isDefined ||
      symbol->second.isGlobal) {
    home = homes.lookup(name);
    if (!home)
      return std::nullopt;
    symbol = home->symbols.find(name);
  }
  auto own = findOwn(*home, symbol->second);
  return own ? std::optional(own->first) : std::nullopt;
}

/// Whether the linker may send `transfer` to code that is not the symbol's.
bool Code::mayBeRedirected(Place transfer) const {
  const Statement &at = transfer.instruction();
  auto own = transfer.listing->symbols.find(at.argument.symbol);
  const Listing *home = homes.lookup(at.argument.symbol);
  bool isLocal = own != transfer.listing->symbols.end() &&
                 own->second.isDefined && !own->second.isGlobal;
  return !isWhole && home && !isLocal &&
         (at.flow == Flow::Call || at.scratch != 0 ||
          home->symbols.at(at.argument.symbol).isWeak);
}

Expected<std::optional<Place>> Code::targetOf(Place transfer) const {
  const Reference &target = transfer.instruction().argument;
  if (target.offset == 0 && mayBeRedirected(transfer))
    return std::nullopt;
  std::optional<Place> place =
      target.symbol.empty() ? transfer : find(*transfer.listing, target.symbol);
  if (!place && target.offset == 0)
    return std::nullopt;
  place = place ? moveBy(*place, target.offset) : std::nullopt;
  if (!place)
    return transfer.listing->refuse(
        *transfer.item, "its target moves with the padding; use a label");
  // Code may be made at run time, in a buffer.
  place = place->aligned();
  if (!place->item->instruction && !place->isEnd() &&
      StringRef(place->section->name).starts_with(".text"))
    return transfer.listing->refuse(
        *transfer.item,
        "its target is data, or no instruction of this machine");
  return place->item->instruction ? place : std::nullopt;
}

unsigned Code::nopsAfter(Place place, unsigned most) {
  unsigned count = 0;
  for (const Item *item = place.item + 1;
       count < most && item->instruction && !item->hasLabel &&
       item->instruction->isNop();
       ++item)
    ++count;
  return count;
}

/// The entries of the table of jumps at `start`; none if it is ordinary code.
static SmallVector<Place> tableAt(Place start) {
  SmallVector<Place> entries;
  bool hasUnnamed = false;
  for (Place at = start; at.item->instruction; at = at.next().aligned()) {
    const Statement &entry = at.instruction();
    if (!entry.isNop() && entry.opcode != "UNIMP" &&
        entry.flow != Flow::TrapReturn &&
        (entry.flow != Flow::Jump || entry.scratch != 0))
      break;
    hasUnnamed |= !at.item->hasLabel && entry.flow == Flow::Jump &&
                  !entries.empty() && !start.instruction().isNop();
    entries.push_back(at);
  }
  return hasUnnamed ? entries : SmallVector<Place>();
}

namespace {
/// Follows addresses of code through straight lines of instructions.
class AddressTracker {
public:
  AddressTracker(const Code &code, Code::Entrances &entrances)
      : code(code), entrances(entrances) {}

  Error step(Place place) {
    const Statement &at = place.instruction();
    if (place.item->startsFunction)
      values = {};
    Value used;
    bool isScaled = false;
    for (unsigned number : at.operands)
      if ((at.reads >> number & 1) != 0) {
        isScaled |= values[number].isScaled;
        if (values[number].base)
          used = values[number];
      }
    bool adds = at.argument.symbol.empty() && at.argument.offset != 0;
    bool jumps = at.flow == Flow::IndirectJump || at.flow == Flow::Return ||
                 at.flow == Flow::IndirectCall;
    // Wherever such an address goes, it is wrong.
    bool isRawBase = used.isRaw && values[at.operands.back()].isRaw &&
                     (used.isMoved || !at.opcode.starts_with("CSR"));
    if (used.base && (used.isMoved || adds) &&
        !entrances.rigid.contains(used.base->item) && (jumps || isRawBase))
      return place.listing->refuse(
          *place.item,
          "it computes an address that moves with the padding; use a label");
    if (used.base && at.opcode == "CSRRW" &&
        is_contained({mtvec, stvec}, at.argument.offset))
      entrances.trapHandlers.insert(used.base->item);

    if (at.writes != 0)
      values[countr_zero(at.writes)] = result(place, used, adds || isScaled);
    if (at.flow != Flow::Plain && at.flow != Flow::Branch)
      values = {};
    return Error::success();
  }

private:
  struct Value {
    /// The code that it points to, or near.
    std::optional<Place> base;
    bool isMoved = false, isScaled = false;
    /// It comes from an `auipc` without a symbol.
    bool isRaw = false;
  };

  Value result(Place place, Value used, bool moves) const {
    const Statement &at = place.instruction();
    if (at.opcode == "SLLI")
      return {.base = {}, .isScaled = true};
    if (at.opcode == "AUIPC" && at.argument.symbol.empty())
      return {.base = place, .isMoved = moves, .isRaw = true};
    if (!is_contained({"AUIPC", "LUI", "ADDI", "ADD", "SUB", "MV", "ORI"},
                      at.opcode))
      return {};
    if (at.argument.symbol.empty() || at.completesAuipc) {
      used.isMoved |= moves;
      return used;
    }
    std::optional<Place> named = code.find(*place.listing, at.argument.symbol);
    return named && named->aligned().item->instruction
               ? Value{.base = named->aligned()}
               : Value();
  }

  const Code &code;
  Code::Entrances &entrances;
  std::array<Value, 64> values;
};
} // namespace

Expected<Code::Entrances> Code::findEntrances(unsigned delaySlots) const {
  Entrances entrances;
  Error problem = Error::success();
  auto refuse = [&](Place place, const Twine &why) {
    if (!problem)
      problem = place.listing->refuse(*place.item, why);
  };
  auto take = [&](std::optional<Place> named, int64_t offset) {
    if (!named || !named->aligned().item->instruction)
      return;
    Place place = named->aligned();
    SmallVector<Place> table = tableAt(place);
    // Bit 0 of a trap vector is its mode.
    if (offset != 0 && offset != 1 && table.empty())
      refuse(place, "an address is written as an offset from it, which moves "
                    "with the padding; use a label");
    if (!entrances.taken.insert(place.item))
      return;
    for (Place entry : table) {
      entrances.rigid.insert(entry.item);
      entrances.taken.insert(entry.item);
      if (entry.instruction().flow == Flow::Jump &&
          nopsAfter(entry, delaySlots) < delaySlots)
        refuse(entry, "delay slots would change the stride of this table of "
                      "jumps; write them in it");
    }
  };

  for (const Listing &listing : make_pointee_range(listings)) {
    for (const Reference &reference : listing.references)
      take(find(listing, reference.symbol), reference.offset);
    for (const auto &[name, symbol] : listing.symbols) {
      auto own = findOwn(listing, symbol);
      if (own && (own->second != 0 || (symbol.isGlobal && !isWhole)))
        take(own->first, own->second);
      else if (!own && symbol.alias)
        take(find(listing, symbol.alias->symbol), symbol.alias->offset);
    }
  }
  for (Place place : all) {
    const Statement &at = place.instruction();
    if (!at.argument.symbol.empty() && !at.completesAuipc &&
        at.flow != Flow::Branch && at.flow != Flow::Jump &&
        at.flow != Flow::Call)
      take(find(*place.listing, at.argument.symbol), at.argument.offset);
  }
  if (problem)
    return problem;

  AddressTracker tracker(*this, entrances);
  for (Place place : all)
    if (Error error = tracker.step(place))
      return error;
  return entrances;
}
