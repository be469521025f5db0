# Each cache has two sets of two 16-byte lines. A miss costs 10 + 16 / 4 cycles.

# RUN: %split && %link32 data.s -o data.elf
# RUN: %link32 -march=rv32ic code.s -o code.elf
# RUN: %measure-each data.yaml data.elf line lru store straddle bank \
# RUN:   | FileCheck %s --check-prefix=DATA
# RUN: dspc-sim --machine=data.yaml data.elf --stats=- | FileCheck %s --check-prefix=STATS
# RUN: %measure-each code.yaml code.elf twice slots straddle thrash \
# RUN:   | FileCheck %s --check-prefix=CODE

# STATS-NOT: icache_misses
#     STATS: "dcache_misses": 8,

#--- data.yaml
isa: rv32i
abi: ilp32
external: {base: 0x80000000, size: 1M, wait: 10}
local: {base: 0x90000000, banks: 1, bank-size: 4K}
dcache: {size: 64, ways: 2, line: 16}

#--- data.s
.include "host.inc"
_start:
  li s0, 0x80010000
  li s1, 0x90000000
  calls line, lru, store, straddle, bank
  finish

# DATA: line: calls 1, cycles 17,
line:
  lw t0, 16(s0)                 # miss
  lw t0, 28(s0)
  ret

# First in, first out would drop line 0 for line 64.
# DATA: lru: calls 1, cycles 64,
lru:
  lw t0, 0(s0)                  # miss
  lw t0, 32(s0)                 # miss
  lw t0, 0(s0)
  lw t0, 64(s0)                 # miss, drops 32
  lw t0, 0(s0)
  lw t0, 32(s0)                 # miss, drops 64
  lw t0, 16(s0)                 # the other set still has it
  ret

# A store neither brings a line in nor keeps one there.
# DATA: store: calls 1, cycles 39,
store:
  sw t0, 0(s0)                  # 10
  sw t0, 96(s0)                 # 10
  lw t0, 96(s0)                 # miss, drops 0
  lw t0, 32(s0)
  ret

# DATA: straddle: calls 1, cycles 30,
straddle:
  lw t0, 270(s0)                # two misses
  ret

# DATA: bank: calls 1, cycles 2,
bank:
  lw t0, (s1)
  ret

#--- code.yaml
isa: rv32ic
abi: ilp32
pipeline: {branch-delay-slots: 1}
external: {base: 0x80000000, size: 1M, wait: 10}
icache: {size: 64, ways: 2, line: 16}

#--- code.s
.include "host.inc"
.option norvc
_start:
  jal twice
  nop
  jal twice
  nop
  calls slots, straddle, thrash
  finish

# The first call misses, and the second does not: 17 + 3.
# CODE: twice: calls 2, cycles 20, max_cycles 17
.org 0x210
twice:
  li t0, 1
  ret
  nop

# The slot is fetched from a line of its own.
# CODE: slots: calls 1, cycles 30,
.org 0x22c
slots:
  ret
  nop

# CODE: straddle: calls 1, cycles 30,
.org 0x24e
straddle:
  ret
  nop

# Three lines of one set miss on both rounds: 6 misses and 17 instructions.
# CODE: thrash: calls 1, cycles 101,
.org 0x300
thrash:
  li t0, 2
1:j 2f
  nop
.org 0x320
2:addi t0, t0, -1
  j 3f
  nop
.org 0x340
3:bnez t0, 1b
  nop
  ret
  nop
