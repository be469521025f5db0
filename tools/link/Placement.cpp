//===- Placement.cpp - Choose what lies in the banks ----------------------===//

#include "tools/link/Placement.h"

#include "machines/Banks.h"
#include "tools/link/Liveness.h"
#include "tools/link/Runtime.h"
#include "tools/link/StackDepth.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

/// With a number behind it, the name of an input section that has a place.
static constexpr StringLiteral placedFamily = ".dspc.banks";

namespace {
struct TakenRange {
  uint64_t begin, end;
  const InputObject *owner;
};

/// A run of pieces, each at a multiple of its alignment.
struct Extent {
  void append(const Extent &next) {
    size = alignTo(size, next.alignment) + next.size;
    alignment = std::max(alignment, next.alignment);
  }

  uint64_t size = 0, alignment = 1;
};

/// The sections of one name in one object; without an object, all common
/// symbols.
struct Item {
  std::optional<size_t> object;
  StringRef section;
  Extent extent;
  bool isZero;
};

/// Free addresses, which get first the items with an image and then the zeros.
struct Gap {
  bool take(const Item &item, std::string name) {
    std::array<Extent, 2> grown = extents;
    grown[item.isZero].append(item.extent);
    if (addresses(grown)[1] + grown[1].size > end)
      return false;
    extents = grown;
    sections[item.isZero].push_back(std::move(name));
    return true;
  }

  std::array<uint64_t, 2> addresses(const std::array<Extent, 2> &both) const {
    uint64_t first = alignTo(begin, both[0].alignment);
    return {first, alignTo(first + both[0].size, both[1].alignment)};
  }

  uint64_t begin, end;
  /// Start-up code is fastest with whole words.
  std::array<Extent, 2> extents = {Extent{0, 8}, Extent{0, 8}};
  std::array<std::vector<std::string>, 2> sections = {};
};
} // namespace

/// In the order of their starts.
static std::vector<TakenRange> takenRanges(const LinkInputs &inputs) {
  std::vector<TakenRange> ranges;
  for (const InputObject &object : inputs.objects)
    for (StringRef pairs : object.sections(takenSection))
      for (; pairs.size() >= 8; pairs = pairs.drop_front(8))
        ranges.push_back({support::endian::read32le(pairs.data()),
                          support::endian::read32le(pairs.data() + 4),
                          &object});
  erase_if(ranges, [](TakenRange range) { return range.begin == range.end; });
  stable_sort(ranges, [](const TakenRange &lhs, const TakenRange &rhs) {
    return lhs.begin < rhs.begin;
  });
  return ranges;
}

Error dspc::checkTakenRanges(const Machine &machine, const LinkInputs &inputs) {
  std::optional<TakenRange> furthest;
  for (const TakenRange &range : takenRanges(inputs)) {
    std::string takes = formatv("{0} takes bytes {1} to {2} of the banks",
                                range.owner->name(), range.begin, range.end);
    if (range.begin > range.end || range.end > freeBankBytes(machine))
      return createStringError(takes + ", where " + machine.name + " has " +
                               Twine(freeBankBytes(machine)) + " bytes free");
    if (furthest && furthest->end > range.begin &&
        furthest->owner != range.owner)
      return createStringError(takes + ", and " + furthest->owner->name() +
                               " bytes " + Twine(furthest->begin) + " to " +
                               Twine(furthest->end));
    if (!furthest || range.end > furthest->end)
      furthest = range;
  }
  return Error::success();
}

void dspc::placeStacks(const LinkJob &job, const LinkInputs &inputs,
                       Layout &layout) {
  const Machine &machine = *job.flags.machine;
  if (machine.stackSize || !layout.isFirstStackInBanks)
    return;
  std::vector<const InputObject *> users;
  for (const InputObject &object : inputs.objects)
    if (!isOfRuntime(job, object))
      users.push_back(&object);
  auto fits = [&](const StackDepth &depth, StringRef whose) {
    if (depth.bytes <= bankStackBytes(machine))
      return true;
    job.remarkMissed(whose + " goes to external memory: the banks have " +
                     Twine(bankStackBytes(machine)) + " bytes for it, and " +
                     (depth.bytes == StackDepth::unbounded
                          ? depth.cause
                          : "it may take " + std::to_string(depth.bytes)) +
                     "; 'stack-size' in the machine file overrides this");
    return false;
  };
  StackDepths depths = estimateStacks(users);
  layout.isFirstStackInBanks = fits(depths.firstCore, "the stack of core 0");
  layout.areWorkerStacksInBanks =
      layout.workers == 0 ||
      fits(depths.workers, "the stack of each other core");
}

static bool isMovable(ELFSectionRef section) {
  StringRef name = cantFail(section.getName());
  auto isOf = [&](StringRef family) { return isOfFamily(name, family); };
  return (section.getFlags() & (ELF::SHF_EXECINSTR | ELF::SHF_TLS)) == 0 &&
         any_of(ArrayRef{".data", ".sdata", ".bss", ".sbss", ".rodata",
                         ".srodata"},
                isOf) &&
         !isOf(farDataSection) && !isOf(farZeroSection);
}

/// The linker picks their order, so each may need all of its padding.
static Extent commonExtent(const LinkInputs &inputs) {
  StringMap<Extent> commons;
  for (const InputObject &object : inputs.objects)
    for (ELFSymbolRef symbol : object.elf().symbols())
      if ((cantFail(symbol.getFlags()) & SymbolRef::SF_Common) != 0) {
        Extent &extent = commons[cantFail(symbol.getName())];
        extent = {std::max(extent.size, symbol.getSize()),
                  std::max<uint64_t>(extent.alignment, symbol.getAlignment())};
      }
  Extent all;
  for (const auto &[name, extent] : commons)
    all = {all.size + extent.size + extent.alignment - 1,
           std::max(all.alignment, extent.alignment)};
  return all;
}

static std::vector<Item> movableItems(const LinkInputs &inputs,
                                      const Liveness &live) {
  std::vector<Item> items;
  DenseSet<std::pair<size_t, StringRef>> seen;
  // Renaming takes all sections of a name, the dead ones too.
  DenseMap<std::pair<size_t, StringRef>, Item> all;
  for (auto [number, object] : enumerate(inputs.objects))
    for (ELFSectionRef section : object.elf().sections()) {
      StringRef name = cantFail(section.getName());
      Item &item = all.try_emplace({number, name}, Item{number, name, {}, true})
                       .first->second;
      item.extent.append({section.getSize(), section.getAlignment().value()});
      item.isZero &= section.isBSS();
    }
  for (const LiveSection &candidate : live.sections) {
    std::pair key(candidate.object, cantFail(candidate.section.getName()));
    if (!candidate.isImage && candidate.section.getSize() != 0 &&
        isMovable(candidate.section) && seen.insert(key).second)
      items.push_back(all.at(key));
  }
  if (Extent commons = commonExtent(inputs); commons.size != 0)
    items.push_back({std::nullopt, "COMMON", commons, true});
  return items;
}

static std::vector<Gap> findGaps(const Machine &machine,
                                 const LinkInputs &inputs,
                                 const Layout &layout) {
  std::vector<Gap> gaps;
  uint64_t base = machine.local->base, next = reservedForNull(base);
  auto freeUpTo = [&](uint64_t end) {
    if (next < end)
      gaps.push_back({base + next, base + end});
  };
  for (const TakenRange &range : takenRanges(inputs)) {
    freeUpTo(range.begin);
    next = std::max(next, range.end);
  }
  freeUpTo(freeBankBytes(machine) +
           (layout.isFirstStackInBanks ? 0 : bankStackBytes(machine)));
  return gaps;
}

/// The variable that `item` is, or else where it comes from.
static std::string describe(const Item &item, const LinkInputs &inputs) {
  if (!item.object)
    return "the block of common symbols";
  const InputObject &object = inputs.objects[*item.object];
  for (ELFSymbolRef symbol : object.elf().symbols())
    if (section_iterator home = cantFail(symbol.getSection());
        home != object.elf().section_end() &&
        cantFail(home->getName()) == item.section &&
        symbol.getSize() == item.extent.size)
      return formatv("'{0}'", cantFail(symbol.getName()));
  return formatv("'{0}' of {1}", item.section, object.name());
}

using NewNames = std::vector<std::pair<const Item *, std::string>>;

static Expected<InputObject> rename(const InputObject &object,
                                    const NewNames &names) {
  objcopy::ConfigManager config;
  // Without the flag for merging, each keeps the size that it has here.
  for (const auto &[item, name] : names)
    config.Common.SectionsToRename[item->section] = {
        item->section, name,
        item->isZero ? objcopy::SecAlloc
                     : objcopy::SecAlloc | objcopy::SecContents};
  std::string bytes;
  raw_string_ostream os(bytes);
  if (Error error = objcopy::executeObjcopyOnBinary(config, object.elf(), os))
    return createFileError(object.name(), std::move(error));
  return InputObject::read({bytes, object.name()});
}

Error dspc::placeData(const LinkJob &job, LinkInputs &inputs, Layout &layout) {
  const Machine &machine = *job.flags.machine;
  if (!areBanksInReach(machine))
    return Error::success();
  Liveness live = findLiveSections(inputs);
  // Other start-up code than ours would leave the banks empty.
  if (!live.outsiders.contains("__dspc_areas"))
    return Error::success();

  std::vector<Item> items = movableItems(inputs, live);
  std::vector<Gap> gaps = findGaps(machine, inputs, layout);
  uint64_t room = 0;
  for (const Gap &gap : gaps)
    room += gap.end - gap.begin;
  std::map<size_t, NewNames> newNames;
  for (size_t number : residencyOrder(
           map_to_vector(items, [](Item item) { return item.extent.size; }),
           room)) {
    const Item &item = items[number];
    std::string name =
        item.object ? (placedFamily + "." + Twine(number)).str() : "COMMON";
    if (isOfFamily(item.section, ".rodata") ||
        isOfFamily(item.section, ".srodata"))
      layout.constants.insert(name);
    if (none_of(gaps, [&](Gap &gap) { return gap.take(item, name); }))
      job.remarkMissed(describe(item, inputs) + " (" + Twine(item.extent.size) +
                       " bytes) goes to external memory: it does not fit "
                       "in what is left of the banks of core 0");
    else if (item.object)
      newNames[*item.object].emplace_back(&item, name);
  }
  for (Gap &gap : gaps)
    for (bool isZero : {false, true})
      if (!gap.sections[isZero].empty())
        layout.blocks.push_back({gap.addresses(gap.extents)[isZero],
                                 gap.extents[isZero].size, isZero,
                                 std::move(gap.sections[isZero])});
  for (const auto &[number, names] : newNames) {
    Expected<InputObject> renamed = rename(inputs.objects[number], names);
    if (!renamed)
      return renamed.takeError();
    inputs.objects[number] = std::move(*renamed);
  }
  return Error::success();
}

std::string dspc::describeDemand(const Machine &machine,
                                 const LinkInputs &inputs,
                                 const Layout &layout) {
  uint64_t fixed = 0, changing = 0, placed = 0;
  const LiveSection *largest = nullptr;
  Liveness live = findLiveSections(inputs);
  for (const LiveSection &each : live.sections) {
    uint64_t size =
        alignTo(each.section.getSize(), each.section.getAlignment());
    bool isWritable = (each.section.getFlags() & ELF::SHF_WRITE) != 0,
         isPlaced = isOfFamily(cantFail(each.section.getName()), placedFamily);
    if (isPlaced)
      placed += size;
    else if (isWritable)
      changing += size;
    // What is written to has an image, unless it is loaded where it runs.
    if (!each.section.isBSS() && (isPlaced || !isWritable || machine.rom))
      fixed += size;
    if (!isPlaced &&
        (!largest || each.section.getSize() > largest->section.getSize()))
      largest = &each;
  }
  changing += commonExtent(inputs).size;
  uint64_t stacks = layout.externalStackBytes(machine);

  std::string text = "the program does not fit in " + machine.name + ":";
  auto addLine = [&](StringRef memory, uint64_t needed, uint64_t available) {
    text += formatv("\n  {0}: {1} bytes needed, {2} available", memory, needed,
                    available);
  };
  if (machine.rom)
    addLine("rom", fixed, machine.rom->size);
  addLine("external memory", (machine.rom ? 0 : fixed) + changing + stacks,
          machine.external.size);
  if (stacks != 0)
    text += formatv("; stacks take {0} of them", stacks);
  if (machine.local) {
    uint64_t left = 0;
    for (const Gap &gap : findGaps(machine, inputs, layout))
      left += gap.end - gap.begin;
    text += formatv("\n  banks of core 0: {0} bytes used, {1} available",
                    placed, left);
  }
  if (largest) {
    Item item = {largest->object, cantFail(largest->section.getName()),
                 Extent{largest->section.getSize()}, false};
    text += formatv("\n  the largest part is {0} ({1} bytes)",
                    describe(item, inputs), item.extent.size);
  }
  return text;
}
