# What each memory costs core 0. Fetch is free, and a wait is no distance.

# RUN: %split && %link32 p.s -o p.elf
# RUN: %measure-each m.yaml p.elf external misaligned atomic rom own remote \
# RUN:   frozen | FileCheck %s

#--- m.yaml
isa: rv32ima
abi: ilp32
cores: 2
pipeline:
  latency: {mul: 4}
rom: {base: 0x80000000, size: 64K}
external: {base: 0xa0000000, size: 1024M, wait: 10}
local: {base: 0x90000000, stride: 1M, banks: 2, bank-size: 4K, remote-wait: 6}

#--- p.s
.include "host.inc"
_start:
  csrr t0, mhartid
  beqz t0, 1f
  wfi
1:
  li s0, 0xdffffff0
  li s1, 0x90001000
  li s2, 0x90100000
  calls external, misaligned, atomic, rom, own, remote, frozen
  finish

# CHECK: external: calls 1, cycles 23,
external:
  sw t0, 12(s0)                 # 1 + 10
  lb t0, 15(s0)                 # 1 + 10
  ret

# CHECK: misaligned: calls 1, cycles 12,
misaligned:
  lw t0, 3(s0)                  # 1 + 10
  ret

# CHECK: atomic: calls 1, cycles 12,
atomic:
  amoadd.w t0, t0, (s0)         # 1 + 10
  ret

# CHECK: rom: calls 1, cycles 12,
rom:
  lw t0, (ra)                   # 1 + 10
  ret

# CHECK: own: calls 1, cycles 3,
own:
  lw t0, -4(s1)                 # 1, in the first bank
  sw t0, (s1)                   # 1, in the second
  ret

# CHECK: remote: calls 1, cycles 15,
remote:
  lw t0, (s2)                   # 1 + 6
  sw t0, (s2)                   # 1 + 6
  ret

# CHECK: frozen: calls 1, cycles 16,
frozen:
  mul t0, t1, t1                # 1
  sw t1, (s0)                   # 1 + 10
  mv t1, t0                     # 2 stalls + 1
  ret
