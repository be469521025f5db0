//===- Program.cpp - A linked RISC-V ELF file -----------------------------===//

#include "timing/isa/Program.h"

#include "timing/isa/ControlFlow.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;

namespace dspc::isa {

struct Program::File {
  std::unique_ptr<MemoryBuffer> buffer;
  std::unique_ptr<ObjectFile> object;
  /// Made on first use, since a clean run needs no source lines.
  std::unique_ptr<DWARFContext> dwarf;

  std::vector<const DWARFDebugLine::LineTable *> lineTables = {};
};

Program::Program() : file(std::make_unique<File>()) {}
Program::Program(Program &&) noexcept = default;
Program::~Program() = default;

/// The last of `items`, which are sorted, that starts at or before `address`.
template <typename Item>
static const Item *lastUpTo(const std::vector<Item> &items, uint64_t address) {
  auto after = partition_point(
      items, [&](const Item &item) { return item.address <= address; });
  return after == items.begin() ? nullptr : &*std::prev(after);
}

static constexpr auto byAddress = [](const auto &a, const auto &b) {
  return a.address < b.address;
};

template <typename ElfFile> Error Program::readHeaders(const ElfFile &elf) {
  entryAddress = elf.getHeader().e_entry;
  auto programHeaders = elf.program_headers();
  if (!programHeaders)
    return programHeaders.takeError();
  for (const auto &header : *programHeaders) {
    if (header.p_type != ELF::PT_LOAD || !header.p_memsz)
      continue;
    auto bytes = elf.getSegmentContents(header);
    if (!bytes)
      return bytes.takeError();
    if (header.p_filesz > header.p_memsz)
      return createStringError("a segment is smaller than its contents");
    segmentList.push_back({header.p_vaddr, header.p_paddr, header.p_memsz,
                           *bytes, (header.p_flags & ELF::PF_W) != 0,
                           (header.p_flags & ELF::PF_X) != 0});
  }

  for (const auto &header : cantFail(elf.sections())) {
    if (!(header.sh_flags & ELF::SHF_ALLOC) ||
        header.sh_type == ELF::SHT_NOBITS || !header.sh_size)
      continue;
    auto name = elf.getSectionName(header);
    if (!name)
      return name.takeError();
    auto bytes = elf.getSectionContents(header);
    if (!bytes)
      return bytes.takeError();
    sectionList.push_back({*name, header.sh_addr, *bytes,
                           (header.sh_flags & ELF::SHF_WRITE) != 0,
                           (header.sh_flags & ELF::SHF_EXECINSTR) != 0});
  }
  if (sectionList.empty())
    for (const Segment &segment : segmentList)
      sectionList.push_back({"", segment.address, segment.bytes,
                             segment.writable, segment.executable});
  stable_sort(sectionList, byAddress);
  return Error::success();
}

template <typename ElfFile> Error Program::readSymbols(const ElfFile &elf) {
  for (const auto &header : cantFail(elf.sections())) {
    if (header.sh_type != ELF::SHT_SYMTAB)
      continue;
    auto names = elf.getStringTableForSymtab(header);
    if (!names)
      return names.takeError();
    auto symbols = elf.symbols(&header);
    if (!symbols)
      return symbols.takeError();
    for (const auto &symbol : *symbols) {
      auto name = symbol.getName(*names);
      if (!name)
        return name.takeError();
      unsigned type = symbol.getType();
      if (name->empty() || name->starts_with(".L") || symbol.isUndefined() ||
          !is_contained({ELF::STT_NOTYPE, ELF::STT_OBJECT, ELF::STT_FUNC},
                        type))
        continue;
      // Scripts that append constants to the code tend to say where it ends.
      if (is_contained({"__text_end", "_etext", "__etext"}, *name) &&
          isExecutable(symbol.st_value))
        mapping.emplace_back(symbol.st_value, true);
      if (name->starts_with("$d") || name->starts_with("$x")) {
        // Debug sections have mapping symbols too, at addresses from 0.
        auto section = elf.getSection(symbol.st_shndx);
        if (!section)
          consumeError(section.takeError());
        else if ((*section)->sh_flags & ELF::SHF_EXECINSTR)
          mapping.emplace_back(symbol.st_value, name->starts_with("$d"));
        continue;
      }
      symbolList.push_back({*name, symbol.st_value, symbol.st_size,
                            type == ELF::STT_FUNC     ? Symbol::Function
                            : type == ELF::STT_OBJECT ? Symbol::Object
                                                      : Symbol::Label,
                            symbol.getBinding() != ELF::STB_LOCAL,
                            symbol.getBinding() == ELF::STB_WEAK});
    }
  }
  return Error::success();
}

template <typename ElfFile> Error Program::readRelocations(const ElfFile &elf) {
  for (const auto &header : cantFail(elf.sections())) {
    if (header.sh_type != ELF::SHT_RELA || header.sh_flags & ELF::SHF_ALLOC)
      continue;
    auto patched = elf.getSection(header.sh_info);
    if (!patched)
      return patched.takeError();
    if (!((*patched)->sh_flags & ELF::SHF_ALLOC))
      continue;
    auto symbols = elf.getSection(header.sh_link);
    if (!symbols)
      return symbols.takeError();
    auto entries = elf.relas(header);
    if (!entries)
      return entries.takeError();
    for (const auto &entry : *entries) {
      auto symbol = elf.getRelocationSymbol(entry, *symbols);
      if (!symbol)
        return symbol.takeError();
      uint64_t value = *symbol ? uint64_t((*symbol)->st_value) : 0;
      relocationList.push_back({entry.r_offset, wrap(value + entry.r_addend),
                                value, entry.getType(/*isMips64EL=*/false)});
    }
  }
  stable_sort(relocationList, byAddress);
  return Error::success();
}

/// LLVM's reader of debug information believes every size.
template <typename ElfFile> static Error checkSizes(const ElfFile &elf) {
  constexpr uint64_t maxUnpackedBytes = 1 << 30;
  auto headers = elf.sections();
  if (!headers)
    return headers.takeError();
  uint64_t room = maxUnpackedBytes;
  for (const auto &header : *headers) {
    if (header.sh_type == ELF::SHT_NOBITS)
      continue;
    auto bytes = elf.getSectionContents(header);
    if (!bytes)
      return bytes.takeError();
    typename ElfFile::Elf_Chdr packing;
    if (!(header.sh_flags & ELF::SHF_COMPRESSED) ||
        bytes->size() < sizeof packing)
      continue;
    std::memcpy(&packing, bytes->data(), sizeof packing);
    if (packing.ch_size > room)
      return createStringError("its compressed sections claim more than 1 GiB");
    room -= packing.ch_size;
  }
  return Error::success();
}

template <typename ElfFile> Error Program::readAll(const ElfFile &elf) {
  if (Error error = checkSizes(elf))
    return error;
  if (Error error = readHeaders(elf))
    return error;
  if (Error error = readSymbols(elf))
    return error;
  splitOffConstants();
  indexSymbols();
  return readRelocations(elf);
}

/// dspc's linker script marks the constants that it puts among the variables in
/// the banks.
void Program::splitOffConstants() {
  auto isMark = [](const Symbol &symbol) {
    return symbol.name.starts_with("__dspc_constants.");
  };
  StringMap<std::array<uint64_t, 2>> ranges;
  for (const Symbol &symbol : make_filter_range(symbolList, isMark)) {
    StringRef name = symbol.name;
    bool isEnd = name.consume_back(".end");
    ranges[name][isEnd] = symbol.address;
  }
  erase_if(symbolList, isMark);
  for (auto [first, end] : make_second_range(ranges)) {
    const Section *found = sectionAt(first);
    if (!found || end <= first || end > found->end())
      continue;
    Section whole = *found;
    auto position =
        sectionList.erase(sectionList.begin() + (found - sectionList.data()));
    for (auto [from, to] :
         {std::pair(end, whole.end()), {first, end}, {whole.address, first}})
      if (from < to)
        position = sectionList.insert(
            position, {whole.name, from,
                       whole.bytes.slice(from - whole.address, to - from),
                       whole.writable && from != first, whole.executable});
  }
}

void Program::indexSymbols() {
  // At one address the best name comes first, and `$x` overrides `$d`.
  stable_sort(symbolList, [](const Symbol &a, const Symbol &b) {
    return std::tuple(a.address, b.kind, b.size, b.global) <
           std::tuple(b.address, a.kind, a.size, a.global);
  });
  sort(mapping, [](auto a, auto b) {
    return std::pair(a.first, b.second) < std::pair(b.first, a.second);
  });
  for (const Symbol &symbol : symbolList) {
    if (symbol.global || !addresses.contains(symbol.name))
      addresses[symbol.name] = symbol.address;
    if (!isExecutable(symbol.address))
      continue;
    if (symbol.kind == Symbol::Object) {
      if (objectsInCode.empty() ||
          objectsInCode.back().address != symbol.address)
        objectsInCode.push_back(symbol);
      continue;
    }
    if (!codeSymbols.empty()) {
      const Symbol &last = codeSymbols.back();
      if (symbol.address == last.address ||
          (symbol.kind == Symbol::Label &&
           symbol.address - last.address < last.size))
        continue;
    }
    codeSymbols.push_back(symbol);
  }
}

static std::string findMissingLatency(const Program &program,
                                      const Machine &machine) {
  if (!is_contained(machine.pipeline.isMissing, true))
    return {};
  Decoder decoder(machine);
  ControlFlow flow(program, decoder, machine.pipeline.delaySlots);
  for (const Block &block : flow.blocks())
    for (const Instruction &inst : block.instructions)
      if (machine.pipeline.lacks(inst.latencyClass) &&
          !decoder.whyUnsupported(inst))
        return formatv("'{0}' in {1} cannot be timed: {2}", decoder.text(inst),
                       program.describe(inst.address),
                       describeMissing(inst.latencyClass));
  return {};
}

Expected<Program> Program::load(StringRef path, const Machine &machine) {
  auto reject = [&](const Twine &why) {
    return createStringError(path + ": " + why);
  };
  auto damaged = [&](Error error) {
    return reject("the ELF file is truncated or damaged: " +
                  toString(std::move(error)));
  };

  if (sys::fs::get_file_type(path) == sys::fs::file_type::character_file)
    return reject("a device, not an ELF file");
  Program program;
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return reject("cannot read it: " + buffer.getError().message());
  program.file->buffer = std::move(*buffer);
  if (!program.file->buffer->getBuffer().starts_with(ELF::ElfMagic))
    return reject("not an ELF file");
  auto object = ObjectFile::createELFObjectFile(*program.file->buffer);
  if (!object)
    return damaged(object.takeError());
  program.file->object = std::move(*object);

  auto &elf = cast<ELFObjectFileBase>(*program.file->object);
  if (elf.getEMachine() != ELF::EM_RISCV)
    return reject("built for " + Triple::getArchTypeName(elf.getArch()) +
                  ", not for RISC-V");
  if (!elf.isLittleEndian())
    return reject("big-endian, but " + machine.name + " is little-endian");
  program.addressBits = 8 * elf.getBytesInAddress();
  if (program.addressBits != machine.xlen)
    return reject(formatv("built for RV{0}, but {1} is {2}",
                          program.addressBits, machine.name, machine.isa));
  if (elf.getEType() == ELF::ET_REL)
    return reject("an object file; link it first");
  if (elf.getEType() != ELF::ET_EXEC)
    return reject("not a statically linked program at a fixed address");

  if (Error error =
          machine.xlen == 64
              ? program.readAll(cast<ELF64LEObjectFile>(elf).getELFFile())
              : program.readAll(cast<ELF32LEObjectFile>(elf).getELFFile()))
    return damaged(std::move(error));
  if (program.entry() % 2 || !program.isExecutable(program.entry()))
    return reject(formatv("no code at its entry point {0:x}", program.entry()));
  if (std::string why = findMissingLatency(program, machine); !why.empty())
    return reject(why);
  return program;
}

bool Program::mayBeCompressed() const {
  return cast<ELFObjectFileBase>(*file->object).getPlatformFlags() &
         ELF::EF_RISCV_RVC;
}

StringRef Program::contentsOf(StringRef name) const {
  for (SectionRef section : file->object->sections())
    if (expectedToOptional(section.getName()) == name)
      return expectedToOptional(section.getContents()).value_or("");
  return {};
}

const Section *Program::sectionAt(uint64_t address) const {
  const Section *section = lastUpTo(sectionList, address);
  return section && section->contains(address) ? section : nullptr;
}

ArrayRef<uint8_t> Program::bytesAt(uint64_t address) const {
  const Section *section = sectionAt(address);
  return section ? section->bytes.drop_front(address - section->address)
                 : ArrayRef<uint8_t>();
}

std::optional<uint64_t> Program::read(uint64_t address, unsigned size) const {
  ArrayRef<uint8_t> bytes = bytesAt(address);
  if (bytes.size() < size)
    return std::nullopt;
  uint64_t value = 0;
  for (uint8_t byte : reverse(bytes.take_front(size)))
    value = value << 8 | byte;
  return value;
}

bool Program::isMarkedAsData(uint64_t address) const {
  if (const Symbol *object = lastUpTo(objectsInCode, address))
    if (address - object->address < object->size)
      return true;
  auto after =
      partition_point(mapping, [&](auto m) { return m.first <= address; });
  if (after == mapping.begin() || !std::prev(after)->second)
    return false;
  // The code after the data may be from a file without mapping symbols.
  uint64_t start = std::prev(after)->first;
  const Symbol *function = functionAt(address);
  return sectionAt(start) == sectionAt(address) &&
         !(function && function->kind == Symbol::Function &&
           function->address > start);
}

const Symbol *Program::functionAt(uint64_t address) const {
  const Symbol *symbol = lastUpTo(codeSymbols, address);
  if (!symbol || sectionAt(symbol->address) != sectionAt(address) ||
      (symbol->size && address - symbol->address >= symbol->size))
    return nullptr;
  return symbol;
}

std::optional<uint64_t> Program::addressOf(StringRef name) const {
  auto found = addresses.find(name);
  if (found == addresses.end())
    return std::nullopt;
  return found->second;
}

Expected<uint64_t> Program::functionCalled(StringRef name) const {
  SmallVector<uint64_t, 1> found;
  for (const Symbol &symbol : symbolList)
    if (symbol.name == name && isExecutable(symbol.address)) {
      if (symbol.global)
        return symbol.address;
      found.push_back(symbol.address);
    }
  if (found.size() == 1)
    return found.front();
  return createStringError(
      found.empty()
          ? "the program has no such function; it may have been inlined, or "
            "its name stripped"
          : "the program has several static functions of that name, as " +
                describe(found[0]) + " and " + describe(found[1]));
}

void Program::readLineTables() const {
  // Broken debug info only costs the line numbers.
  if (!file->dwarf) {
    file->dwarf = DWARFContext::create(
        *file->object, DWARFContext::ProcessDebugRelocations::Ignore, nullptr,
        "", consumeError, consumeError);
    // LLVM's reader takes some damage to be impossible, and traps on it.
    CrashRecoveryContext::Enable();
    bool isRead = CrashRecoveryContext().RunSafely([&] {
      for (const auto &unit : file->dwarf->compile_units())
        if (const auto *table = file->dwarf->getLineTableForUnit(unit.get()))
          file->lineTables.push_back(table);
    });
    CrashRecoveryContext::Disable();
    if (!isRead)
      file->lineTables.clear();
  }
}

std::vector<std::string> Program::sourceFiles() const {
  readLineTables();
  std::vector<std::string> names;
  for (const DWARFDebugLine::LineTable *table : file->lineTables)
    for (uint64_t number = 0; number <= table->Prologue.FileNames.size();
         ++number)
      if (std::string name; table->getFileNameByIndex(
              number, "",
              DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, name))
        names.push_back(std::move(name));
  return names;
}

SourceLine Program::sourceLine(uint64_t address) const {
  readLineTables();
  // LLVM's own lookup also walks the tree of entries, and trusts it.
  for (const DWARFDebugLine::LineTable *table : file->lineTables)
    if (DILineInfo info; table->getFileLineInfoForAddress(
            {address, SectionedAddress::UndefSection}, /*Approximate=*/false,
            "", DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, info))
      return info.Line == 0 ? SourceLine()
                            : SourceLine{info.FileName, info.Line};
  return {};
}

std::string Program::describe(uint64_t address) const {
  std::string text;
  raw_string_ostream os(text);
  if (const Symbol *function = functionAt(address)) {
    os << function->name;
    if (address != function->address)
      os << formatv("+{0:x}", address - function->address);
  } else {
    os << formatv("{0:x}", address);
  }
  if (SourceLine source = sourceLine(address); source.line != 0)
    os << " (" << sys::path::filename(source.file) << ':' << source.line << ')';
  return text;
}

} // namespace dspc::isa
