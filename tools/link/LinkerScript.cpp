//===- LinkerScript.cpp - Where a program lies in a machine's memory ------===//

#include "tools/link/LinkerScript.h"

#include "machines/Banks.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace dspc;

/// The stack gets an eighth of the memory, up to what Linux gives it.
static constexpr uint64_t maxDefaultStack = 8 << 20;

bool dspc::areBanksInReach(const Machine &machine) {
  if (!machine.local || machine.xlen == 32)
    return machine.local.has_value();
  const Machine::Local &local = *machine.local;
  Machine::Region code = machine.rom.value_or(machine.external);
  return std::max(local.bankBase(1, local.banks), code.base + code.size) -
             std::min(local.base, code.base) <
         (uint64_t(1) << 31);
}

Layout::Layout(const Machine &machine, unsigned workers)
    : workers(workers), isFirstStackInBanks(areBanksInReach(machine) &&
                                            bankStackBytes(machine) != 0),
      areWorkerStacksInBanks(isFirstStackInBanks) {}

/// For each of `count` cores that share the room for stacks.
static uint64_t externalStack(const Machine &machine, unsigned count) {
  return machine.stackSize.value_or(alignDown(
      std::min(machine.external.size / 8, maxDefaultStack) / count, 16));
}

uint64_t Layout::firstStackBytes(const Machine &machine) const {
  return isFirstStackInBanks ? bankStackBytes(machine)
                             : externalStack(machine, 1);
}

uint64_t Layout::workerStackBytes(const Machine &machine) const {
  return areWorkerStacksInBanks ? bankStackBytes(machine)
                                : externalStack(machine, std::max(workers, 1U));
}

uint64_t Layout::externalStackBytes(const Machine &machine) const {
  return (isFirstStackInBanks ? 0 : firstStackBytes(machine)) +
         (areWorkerStacksInBanks ? 0 : workers * workerStackBytes(machine));
}

static std::string memory(StringRef name, const Machine::Region &region) {
  return formatv("  {0} : ORIGIN = {1:x}, LENGTH = {2:x}\n", name, region.base,
                 region.size);
}

/// An entry of the table by which start-up code copies the image of `section`,
/// if it has one, and clears what follows up to `end`.
static std::string area(const Machine &machine, StringRef section,
                        bool hasImage, std::string end = "") {
  if (end.empty())
    end = formatv("ADDR({0}) + SIZEOF({0})", section);
  return formatv("    {0}(ADDR({1})) {0}({2}) {0}(LOADADDR({1})) {0}({3})\n",
                 machine.xlen == 32 ? "LONG" : "QUAD", section, end,
                 hasImage ? ("SIZEOF(" + section + ")").str() : "0");
}

static std::string functionTable(StringRef name, StringRef code) {
  return formatv(R"(  .{0}_array : ALIGN(8) {{
    __{0}_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.{0}_array.*) .{0}_array))
    __{0}_array_end = .;
  } > {1}
)",
                 name, code);
}

static std::string nameOf(const Layout::Block &block) {
  return formatv(".banks.{0}.{1:x-}", block.isZero ? "bss" : "data",
                 block.address);
}

/// Each block has a memory of its own. Two in one memory would share a segment,
/// whose image could not leave out the gap between them.
static std::string memoryOf(const Layout::Block &block) {
  return formatv("banks_{0:x-}", block.address);
}

static std::string bankSection(const Layout &layout, const Layout::Block &block,
                               StringRef code) {
  std::string text =
      formatv(block.isZero ? "  {0} {1:x} (NOLOAD) : AT({1:x}) {{\n"
                           : "  {0} {1:x} : {{\n",
              nameOf(block), block.address);
  // The symbols tell the timing tools that they may read the tables there.
  for (StringRef section : block.sections)
    text += formatv(layout.constants.contains(section)
                        ? "    __dspc_constants{0} = .; *({0}) "
                          "__dspc_constants{0}.end = .;\n"
                        : "    *({0})\n",
                    section);
  return text + "  } > " + memoryOf(block) +
         (block.isZero ? "" : " AT> " + code.str()) + "\n";
}

/// The stacks that are not in the banks end external memory.
static std::string stacks(const Machine &machine, const Layout &layout) {
  uint64_t end = machine.external.base + machine.external.size,
           heapEnd = end - std::min(layout.externalStackBytes(machine),
                                    machine.external.size),
           first = layout.firstStackBytes(machine),
           worker = layout.workerStackBytes(machine);
  auto inBanks = [&](unsigned core) {
    return machine.local->bankBase(core, 0) + freeBankBytes(machine);
  };
  std::string text;
  auto define = [&](StringRef name, uint64_t value) {
    text += formatv("  {0} = {1:x};\n", name, value);
  };
  uint64_t limit = layout.isFirstStackInBanks ? inBanks(0) : end - first;
  define("__stack", limit + first);
  define("__stack_limit", limit);
  if (machine.cores > 1) {
    limit = layout.areWorkerStacksInBanks ? inBanks(1) : heapEnd;
    define("__dspc_worker_stack", limit + worker);
    define("__dspc_worker_stack_limit", limit);
    define("__dspc_worker_stride",
           layout.areWorkerStacksInBanks ? machine.local->stride : worker);
  }
  define("__heap_end", heapEnd);
  return text;
}

static std::string quoted(const NamedSection &section) {
  return '"' + section.name + '"';
}

/// One with an address is a memory of its own, which leaves the others as they
/// are.
static std::string memoryOf(const NamedSection &section) {
  return formatv("at_{0:x-}", *section.address);
}

/// Each keeps its name, so that `__start_NAME` and tools still find it.
static std::string namedSections(const Machine &machine, const Layout &layout,
                                 NamedSection::Kind kind,
                                 bool hasAddress = false) {
  std::string text;
  for (const NamedSection &section : layout.named) {
    if (section.kind != kind || section.address.has_value() != hasAddress)
      continue;
    std::string memory = kind == NamedSection::Code ? "rom"
                         : hasAddress               ? memoryOf(section)
                                                    : "external";
    if (kind == NamedSection::ThreadLocal)
      text += " " + quoted(section);
    else
      text +=
          formatv("  {0} {1}: {{ *({0}) } > {2}{3}\n", quoted(section),
                  kind == NamedSection::Zeros ? "(NOLOAD) " : "", memory,
                  kind == NamedSection::Data && machine.rom ? " AT> rom" : "");
  }
  return text;
}

/// What start-up code copies first. Without a rom it is simply code.
static std::string ramCode(StringRef data) {
  return formatv(R"(  .ramfunc : ALIGN(4) {{
    *(.ramfunc .ramfunc.* .RamFunc .RamFunc.*)
    INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(.data .data.*)
    INPUT_SECTION_FLAGS(SHF_EXECINSTR & SHF_WRITE) *(*)
  } > {0}
  __dspc_ram_code = ADDR(.ramfunc);
  __dspc_ram_code_end = ADDR(.ramfunc) + SIZEOF(.ramfunc);
  __dspc_ram_code_image = LOADADDR(.ramfunc);
)",
                 data);
}

std::string dspc::linkerScript(const Machine &machine, const Layout &layout) {
  StringRef code = machine.rom ? "rom" : "external",
            data = machine.rom ? "external AT> rom" : "external";
  std::string areas =
      area(machine, ".data", true) + area(machine, ".tdata", true, "__bss_end");
  for (const Layout::Block &block : layout.blocks)
    areas += area(machine, nameOf(block), !block.isZero);
  for (const NamedSection &section : layout.named)
    if (section.kind == NamedSection::Data ||
        section.kind == NamedSection::Zeros)
      areas +=
          area(machine, quoted(section), section.kind == NamedSection::Data);
  std::string last =
      namedSections(machine, layout, NamedSection::Zeros) +
      "  .noinit (NOLOAD) : { *(.noinit .noinit.*) } > external\n";
  if (machine.rom && !layout.knowsAllSections) {
    areas += area(machine, ".other", true);
    last +=
        "  .text.other : { INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) } > rom\n";
    last += formatv(
        "  .other : {{ INPUT_SECTION_FLAGS(SHF_WRITE) *(*) } > {0}\n", data);
  }

  for (NamedSection::Kind kind : {NamedSection::Data, NamedSection::Zeros})
    last += namedSections(machine, layout, kind, /*hasAddress=*/true);

  std::string text = "ENTRY(_start)\nMEMORY {\n";
  Machine::Region ram = machine.external;
  if (machine.rom) {
    text += memory("rom", *machine.rom);
    uint64_t unused = reservedForNull(ram.base);
    ram = {ram.base + unused, ram.size - unused};
  }
  text += memory("external", ram);
  for (const NamedSection &section : layout.named)
    if (section.address)
      text +=
          memory(memoryOf(section),
                 {*section.address, maxUIntN(machine.xlen) - *section.address});
  for (const Layout::Block &block : layout.blocks)
    text += memory(memoryOf(block), {block.address, block.size});
  text += formatv(R"(}
SECTIONS {{
  .text : {{
    KEEP(*(.text.dspc.start))
    *(.text .text.*)
  } > {0}
  .rodata : ALIGN(8) {{
    __dspc_areas = .;
{1}    __dspc_areas_end = .;
    __dspc_arrays = .;
    KEEP(*({2}))
    __dspc_arrays_end = .;
    *(.rodata .rodata.* .srodata .srodata.*)
  } > {0}
  .got : {{ *(.got .got.*) } > {0}
)",
                  code, areas, arraysSection);
  text += namedSections(machine, layout, NamedSection::Code);
  for (StringRef name : {"preinit", "init", "fini"})
    text += functionTable(name, code);
  // The linker puts a section that no rule names behind the last of its kind,
  // which must not be one of these.
  for (const Layout::Block &block : layout.blocks)
    text += bankSection(layout, block, code);
  if (machine.rom)
    text += ramCode(data);
  text += formatv(R"(  .data : ALIGN(16) {{
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.sdata .sdata.*)
  } > {0}
{1}  .tdata : ALIGN(64) {{ *(.tdata .tdata.*{2}) } > {0}
  .tbss : {{ *(.tbss .tbss.* .tcommon) } > external
  /* Offsets count from a multiple of the largest alignment. */
  __tls_base = ADDR(.tdata) & -MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
  .bss (NOLOAD) : {{
    /* The linker gives .tbss no room of its own. */
    . += SIZEOF(.tbss) + ALIGNOF(.tbss);
    *(.sbss .sbss.* .bss .bss.* COMMON)
    __bss_end = .;
  } > external
)",
                  data, namedSections(machine, layout, NamedSection::Data),
                  namedSections(machine, layout, NamedSection::ThreadLocal));
  text += formatv(
      R"({0}  /* The heap follows every other section, the program's own too. */
  .heap (NOLOAD) : ALIGN(16) {{ __heap_start = .; } > external
{1}  {2} 0 (INFO) : {{ KEEP(*({2})) }
  /DISCARD/ : {{ *(.eh_frame .eh_frame_hdr) }
}
ASSERT(__heap_start <= __heap_end,
  "{3} of {4} bytes do not fit in the machine's {5} bytes of external memory")
)",
      last, stacks(machine, layout), takenSection, noRoomMessage,
      layout.externalStackBytes(machine), machine.external.size);
  return text;
}
