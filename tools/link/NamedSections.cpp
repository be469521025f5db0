//===- NamedSections.cpp - The sections that a program names itself -------===//

#include "tools/link/NamedSections.h"

#include "tools/link/Liveness.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

static constexpr StringLiteral usualFamilies[] = {
    ".text",          ".rodata",     ".srodata",    ".data",
    ".sdata",         ".bss",        ".sbss",       ".tdata",
    ".tbss",          ".got",        ".ramfunc",    ".RamFunc",
    ".preinit_array", ".init_array", ".fini_array", ".eh_frame"};

namespace {
/// Of all input sections of one name.
struct Traits {
  uint64_t flags = 0;
  bool hasBytes = false, hasNonZero = false;
};
} // namespace

static void addTraits(const InputObject &object,
                      MapVector<StringRef, Traits> &all) {
  for (ELFSectionRef section : object.elf().sections()) {
    // An address is not zero, whatever stands in its place.
    if (section_iterator target = cantFail(section.getRelocatedSection());
        target != object.elf().section_end())
      all[cantFail(target->getName())].hasNonZero = true;
    if ((section.getFlags() & ELF::SHF_ALLOC) == 0)
      continue;
    Traits &traits = all[cantFail(section.getName())];
    traits.flags |= section.getFlags();
    traits.hasBytes |= !section.isBSS();
    traits.hasNonZero =
        traits.hasNonZero ||
        (!section.isBSS() &&
         cantFail(section.getContents()).find_first_not_of('\0') !=
             StringRef::npos);
  }
}

Expected<std::vector<NamedSection>>
dspc::findNamedSections(const LinkInputs &inputs, const Machine &machine) {
  MapVector<StringRef, Traits> all;
  for (const InputObject &object : inputs.objects)
    addTraits(object, all);
  std::vector<NamedSection> named;
  for (auto [name, traits] : all) {
    bool isNoInit = isOfFamily(name, ".noinit");
    if (isNoInit && traits.hasNonZero)
      return createStringError("the section '" + name +
                               "' has initial data, which nothing would load; "
                               "drop the initializer, or use another section");
    bool isCode = (traits.flags & ELF::SHF_EXECINSTR) != 0,
         isWritable = (traits.flags & ELF::SHF_WRITE) != 0;
    auto pinned = inputs.sectionStarts.find(name);
    std::optional<uint64_t> address;
    if (pinned != inputs.sectionStarts.end())
      address = pinned->second;
    // Without a rule, the linker would put code behind that for RAM.
    bool needsRule = isCode ? machine.rom && !isWritable && !address
                            : isWritable && !(address && machine.rom &&
                                              machine.rom->contains(*address));
    if (isNoInit || !needsRule || any_of(usualFamilies, [&](StringRef family) {
          return isOfFamily(name, family);
        }))
      continue;
    if (name.empty() || name.contains('"') || !all_of(name, isPrint))
      return createStringError("a linker script cannot name the section '" +
                               name + "'; use letters, digits, '_' and '.'");
    // Compilers write out the zeros of such a section, which a rom can spare.
    bool needsImage = machine.rom ? traits.hasNonZero : traits.hasBytes;
    NamedSection::Kind kind = isCode ? NamedSection::Code
                              : (traits.flags & ELF::SHF_TLS) != 0
                                  ? NamedSection::ThreadLocal
                              : needsImage ? NamedSection::Data
                                           : NamedSection::Zeros;
    named.push_back({name.str(), kind, address});
  }
  return named;
}
