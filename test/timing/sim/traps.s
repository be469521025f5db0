# Exceptions go to the program's handler, and the CSRs say what happened.

# RUN: %split && %link32 p.s -o p.elf
# RUN: dspc-sim --machine=m.yaml p.elf --trace 2>&1 | grep csrr | FileCheck %s

#--- m.yaml
isa: rv32if
abi: ilp32
pipeline: {taken-branch-penalty: 10}
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
_start:
  j 1f
#      CHECK: csrr a0, mcycle a0=0x0000000b
# CHECK-NEXT: csrr a0, minstret a0=0x00000002
1:csrr a0, mcycle
  csrr a0, minstret

# A counter carries into its upper half.
# CHECK-NEXT: csrr a0, mcycleh a0=0x00000000
# CHECK-NEXT: csrr a0, mcycleh a0=0x00000001
  li t0, -1
  csrw mcycle, t0
  csrr a0, mcycleh
  csrr a0, mcycleh

# CHECK-NEXT: csrr a0, mhartid a0=0x00000000
# CHECK-NEXT: csrr a0, misa a0=0x40000120
  csrr a0, mhartid
  csrr a0, misa

# Using the floating-point unit makes it dirty.
# CHECK-NEXT: csrr a0, mstatus a0=0x00003800
# CHECK-NEXT: csrr a0, mstatus a0=0x80007800
  float_on
  csrr a0, mstatus
  fmv.w.x ft0, zero
  csrr a0, mstatus

  la t0, handler
  csrw mtvec, t0
  csrwi mstatus, 8
  j 1f
.org 0x100

# The handler runs with interrupts off, and mret turns them on again.
# CHECK-NEXT: mcause a0=0x0000000b
# CHECK-NEXT: mtval a0=0x00000000
# CHECK-NEXT: mstatus a0=0x00001880
# CHECK-NEXT: mepc a0=0x80000100
# CHECK-NEXT: mstatus a1=0x00001888
1:ecall
  csrr a1, mstatus

# A load that faults leaves its register alone.
# CHECK-NEXT: mcause a0=0x00000005
# CHECK-NEXT: mtval a0=0x0000000c
#      CHECK: mscratch a0=0x00001888
  lw a1, 12(zero)
  csrw mscratch, a1
  csrr a0, mscratch

# CHECK-NEXT: mcause a0=0x00000007
  sw a1, 12(zero)

# An extension that the machine lacks can be emulated.
#      CHECK: mcause a0=0x00000002
# CHECK-NEXT: mtval a0=0x02a50533
  mul a0, a0, a0

# CHECK: mcause a0=0x00000003
  ebreak
  finish

handler:
  csrr a0, mcause
  csrr a0, mtval
  csrr a0, mstatus
  csrr a0, mepc
  addi a0, a0, 4
  csrw mepc, a0
  mret
