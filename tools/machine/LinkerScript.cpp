//===- LinkerScript.cpp - Where a program lies in a machine's memory ------===//

#include "tools/machine/LinkerScript.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace dspc;

/// The stack gets an eighth of the memory, up to what Linux gives it.
static constexpr uint64_t maxDefaultStack = 8 << 20;

static std::string memory(StringRef name, const Machine::Region &region) {
  return formatv("  {0} : ORIGIN = {1:x}, LENGTH = {2:x}\n", name, region.base,
                 region.size);
}

/// An entry of the table by which start-up code sets up `section`, and clears
/// what follows it up to `end`.
static std::string area(const Machine &machine, StringRef section,
                        StringRef end) {
  return formatv("    {0}(ADDR({1})) {0}({2}) {0}(LOADADDR({1})) "
                 "{0}(SIZEOF({1}))\n",
                 machine.xlen == 32 ? "LONG" : "QUAD", section, end);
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

std::string dspc::linkerScript(const Machine &machine) {
  StringRef code = machine.rom ? "rom" : "external",
            data = machine.rom ? "external AT> rom" : "external";
  uint64_t stack = machine.stackSize.value_or(
      std::min(alignDown(machine.external.size / 8, 16), maxDefaultStack));

  std::string text = "ENTRY(_start)\nMEMORY {\n";
  if (machine.rom)
    text += memory("rom", *machine.rom);
  text += memory("external", machine.external);
  text += formatv(R"(}
SECTIONS {{
  .text : {{
    KEEP(*(.text.dspc.start))
    *(.text .text.*)
  } > {0}
  .rodata : ALIGN(8) {{
    __dspc_areas = .;
{1}{2}    __dspc_areas_end = .;
    *(.rodata .rodata.* .srodata .srodata.*)
  } > {0}
  .got : {{ *(.got .got.*) } > {0}
)",
                  code, area(machine, ".data", "ADDR(.data) + SIZEOF(.data)"),
                  area(machine, ".tdata", "__bss_end"));
  for (StringRef name : {"preinit", "init", "fini"})
    text += functionTable(name, code);
  text += formatv(R"(  .data : ALIGN(16) {{
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.sdata .sdata.*)
  } > {0}
  .tdata : ALIGN(64) {{ *(.tdata .tdata.*) } > {0}
  .tbss : {{ *(.tbss .tbss.* .tcommon) } > external
  __tls_base = ADDR(.tdata);
  .bss (NOLOAD) : {{
    /* The linker gives .tbss no room of its own. */
    . += SIZEOF(.tbss) + ALIGNOF(.tbss);
    *(.sbss .sbss.* .bss .bss.* COMMON)
    __bss_end = .;
  } > external
  /* The heap follows every other section, the program's own too. */
  .heap (NOLOAD) : ALIGN(16) {{ __heap_start = .; } > external
  __stack = ORIGIN(external) + LENGTH(external);
  __stack_limit = __stack - {1};
  __heap_end = __stack_limit;
  /DISCARD/ : {{ *(.eh_frame .eh_frame_hdr) }
}
ASSERT(__heap_start + {1} <= __stack,
  "the program and {1} bytes of stack do not fit in the machine's {2} bytes of external memory")
)",
                  data, stack, machine.external.size);
  return text;
}
