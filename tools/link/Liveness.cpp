//===- Liveness.cpp - The sections that the linker will keep --------------===//

#include "tools/link/Liveness.h"

#include "machines/Banks.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

bool dspc::isOfFamily(StringRef name, StringRef family) {
  return name.consume_front(family) && (name.empty() || name.front() == '.');
}

static bool isAlwaysKept(ELFSectionRef section) {
  return (section.getFlags() & ELF::SHF_GNU_RETAIN) != 0 ||
         is_contained<uint32_t>(
             {ELF::SHT_PREINIT_ARRAY, ELF::SHT_INIT_ARRAY, ELF::SHT_FINI_ARRAY},
             section.getType());
}

namespace {
class Marker {
public:
  explicit Marker(const LinkInputs &inputs) : inputs(inputs) {
    for (auto [number, object] : enumerate(inputs.objects)) {
      for (SectionRef section : object.elf().sections())
        if (section_iterator target = cantFail(section.getRelocatedSection());
            target != object.elf().section_end())
          relocations[{number, target->getIndex()}].push_back(section);
      for (ELFSymbolRef symbol : object.elf().symbols())
        define(number, symbol);
    }
  }

  Liveness run() {
    markGlobal(inputs.entry);
    for (StringRef name : inputs.requested)
      markGlobal(name);
    markEach(isAlwaysKept);
    isAmongImages = true;
    markEach([](ELFSectionRef section) {
      return cantFail(section.getName()) == arraysSection;
    });
    // The order of the link, and not that of the search.
    sort(result.sections, [](const LiveSection &lhs, const LiveSection &rhs) {
      return Key(lhs.object, lhs.section.getIndex()) <
             Key(rhs.object, rhs.section.getIndex());
    });
    return std::move(result);
  }

private:
  /// The numbers of an object and of a section in it.
  using Key = std::pair<size_t, uint64_t>;

  struct Definition {
    size_t object;
    SectionRef section;
    bool isWeak;
  };

  void define(size_t object, ELFSymbolRef symbol) {
    section_iterator home = cantFail(symbol.getSection());
    if (symbol.getBinding() == ELF::STB_LOCAL ||
        home == symbol.getObject()->section_end())
      return;
    Definition next = {object, *home, symbol.getBinding() == ELF::STB_WEAK};
    Definition &known =
        definitions.try_emplace(cantFail(symbol.getName()), next).first->second;
    if (known.isWeak && !next.isWeak)
      known = next;
  }

  void mark(size_t object, ELFSectionRef section) {
    if ((section.getFlags() & ELF::SHF_ALLOC) != 0 &&
        marked.insert({object, section.getIndex()}).second)
      result.sections.push_back({object, section, isAmongImages});
  }

  void markGlobal(StringRef name) {
    if (auto found = definitions.find(name); found != definitions.end())
      mark(found->second.object, found->second.section);
    else
      result.outsiders.insert(name);
  }

  /// Marks the sections that are `chosen`, and all that marked ones refer to.
  void markEach(function_ref<bool(ELFSectionRef)> chosen) {
    for (auto [number, object] : enumerate(inputs.objects))
      for (ELFSectionRef section : object.elf().sections())
        if (chosen(section))
          mark(number, section);
    for (; followed < result.sections.size(); ++followed) {
      LiveSection live = result.sections[followed];
      for (SectionRef table :
           relocations.lookup({live.object, live.section.getIndex()}))
        for (RelocationRef relocation : table.relocations())
          follow(live.object, relocation.getSymbol());
    }
  }

  void follow(size_t object, symbol_iterator target) {
    const ELFObjectFileBase &elf = inputs.objects[object].elf();
    if (target == elf.symbol_end())
      return;
    // A relocation can name a symbol that is not there; the linker says so.
    std::optional<StringRef> name = expectedToOptional(target->getName());
    if (!name)
      return;
    if (ELFSymbolRef(*target).getBinding() == ELF::STB_LOCAL) {
      if (section_iterator home = cantFail(target->getSection());
          home != elf.section_end())
        mark(object, *home);
      return;
    }
    name->consume_front("__real_");
    markGlobal(*name);
    if (inputs.redirected.contains(*name))
      markGlobal(("__wrap_" + *name).str());
  }

  const LinkInputs &inputs;
  StringMap<Definition> definitions;
  DenseMap<Key, SmallVector<SectionRef, 1>> relocations;
  DenseSet<Key> marked;
  Liveness result;
  size_t followed = 0;
  bool isAmongImages = false;
};
} // namespace

Liveness dspc::findLiveSections(const LinkInputs &inputs) {
  return Marker(inputs).run();
}
