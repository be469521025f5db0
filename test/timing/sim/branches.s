# The operand delay, the penalty, and why frozen cycles are no distance. The
# comments give the cycles that each instruction takes.

# RUN: %split && %link32 p.s -o p.elf
# RUN: %measure-each m.yaml p.elf not_taken taken compares indirect frozen loop \
# RUN:   trap | FileCheck %s

#--- m.yaml
isa: rv32im_zicsr
abi: ilp32
pipeline:
  latency: {mul: 4}
  branch-operand-delay: 1
  taken-branch-penalty: 3
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
_start:
  la t0, handler
  csrw mtvec, t0
  calls not_taken, taken, compares, indirect, frozen, loop, trap
  finish

# CHECK: not_taken: calls 1, cycles 5,
not_taken:
  bnez zero, 1f                 # 1
1:ret                           # 1 + 3

# CHECK: taken: calls 1, cycles 8,
taken:
  beqz zero, 1f                 # 1 + 3
1:ret                           # 1 + 3

# CHECK: compares: calls 1, cycles 10,
compares:
  mul t0, zero, zero            # 1
  bne zero, t0, 1f              # 4 stalls + 1
1:ret                           # 1 + 3

# CHECK: indirect: calls 1, cycles 6,
indirect:
  mv t1, ra                     # 1
  jr t1                         # 1 stall + 1 + 3

# CHECK: frozen: calls 1, cycles 12,
frozen:
  mul t0, t1, t1                # 1
  j 1f                          # 1 + 3
1:mv t1, t0                     # 2 stalls + 1
  ret                           # 1 + 3

# CHECK: loop: calls 1, cycles 62,
loop:
  li t0, 10                     # 1
1:addi t0, t0, -1               # 10 times 1
  bnez t0, 1b                   # 10 times (1 stall + 1), 9 times 3
  ret                           # 1 + 3

# A trap and mret are neither branches nor jumps.
# CHECK: trap: calls 1, cycles 9,
trap:
  ecall                         # 1 + 4 in the handler
  ret                           # 1 + 3
handler:
  csrr t0, mepc
  addi t0, t0, 4
  csrw mepc, t0
  mret
