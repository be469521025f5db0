# Segments load at their physical addresses, and memory costs nothing until it
# is touched. What cannot be loaded is refused.

# RUN: %split && %link64 p.s -Wl,-T,p.ld -o p.elf
# RUN: sh -c 'dspc-sim --machine=huge.yaml p.elf; echo $?' | FileCheck %s
# CHECK: from rom
# CHECK: 165

# RUN: sed 's/size: 524288M/size: 4K/' huge.yaml > small.yaml
# RUN: not dspc-sim --machine=small.yaml p.elf 2>&1 | FileCheck %s --check-prefix=BIG
# BIG: error: the program does not fit small.yaml: it needs {{[0-9]+}} bytes at 0x90000000, and the machine has external memory at 0x90000000-0x90000fff, rom at

# RUN: not dspc-sim --machine=mcu-rv32 p.elf 2>&1 | FileCheck %s --check-prefix=WIDTH
# WIDTH: error: p.elf: built for RV64

# RUN: head -c 200 p.elf > cut.elf
# RUN: not dspc-sim --machine=huge.yaml cut.elf 2>&1 | FileCheck %s --check-prefix=CUT
# CUT: error: cut.elf: the ELF file is truncated

# RUN: not dspc-sim --machine=bad.yaml p.elf 2>&1 | FileCheck %s --check-prefix=MACHINE

# RUN: not dspc-sim --machine=huge.yaml p.elf --stats=no/s.json 2>&1 \
# RUN:   | FileCheck %s --check-prefix=PATH --implicit-check-not="from rom"
# PATH: error: cannot write 'no/s.json'

#--- bad.yaml
# MACHINE: error: bad.yaml:[[#@LINE+1]]: {{.*}}speed
speed: 3

#--- huge.yaml
isa: rv64i
abi: lp64
rom: {base: 0x80000000, size: 4K}
external: {base: 0x90000000, size: 524288M}

#--- p.ld
SECTIONS {
  .text 0x80000000 : { *(.text) }
  .data 0x90000000 : AT(0x80000800) { *(.data) }
  .bss : { *(.bss) }
}

#--- p.s
.include "host.inc"
_start:
  li a1, 0x80000800
  host 0x04
  # The exit block goes in the last bytes of memory. Its status is the first
  # word of .data, which nobody has copied, so it holds what RAM starts with.
  li a1, 0x90000000 + (1 << 39) - 16
  li t0, 0x20026
  sd t0, (a1)
  ld t0, text
  sd t0, 8(a1)
  host 0x18

.data
text: .asciz "from rom\n"
.bss
.zero 8192
