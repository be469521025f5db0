# A store to code that has run takes effect, also where an instruction spans two
# of the simulator's pages, and in the slot of a branch that has run.

# RUN: %split && %link32 -march=rv32ic p.s -o p.elf
# RUN: not dspc-sim --machine=m.yaml p.elf 2>errors | FileCheck %s
# RUN: FileCheck %s --check-prefix=SLOT < errors
# CHECK: ab
#  SLOT: error: hazard {{.*}} a delay slot holds no NOP
# SLOT-NEXT: ret in letter

#--- m.yaml
isa: rv32ic
abi: ilp32
pipeline: {branch-delay-slots: 1}
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
.option norvc
_start:
  calls print
  li t0, 'b' << 4
  sh t0, letter + 2, t1
  calls print
  li t0, 1
  sb t0, slot + 3, t1
  calls print
  finish

.org 0x1000 - 10
print:
  la a1, buffer
letter:
  li t0, 'a'
  sb t0, (a1)
  host 0x03
  ret
slot:
  nop

.data
buffer: .byte 0
