# Hazards across indirect jumps and calls: with relocations, without, with
# compressed code after relaxation, and with no symbols.
# RUN: %safe -Wl,--emit-relocs %s -o %t && %check-plain %t
# RUN: %short -Wl,--emit-relocs %s -o %t && not %check-plain %t | FileCheck %s
# RUN: %safe %s -o %t && %check-plain %t
# RUN: %short %s -o %t && not %check-plain %t | FileCheck %s
# RUN: %safe -march=rv32imc -mrelax -s %s -o %t && %check-plain %t
# RUN: %short -march=rv32imc -mrelax -s %s -o %t
# RUN: not %check-plain %t | FileCheck %s

.include "macros.inc"

function _start
  jal absolute_table
  jal relative_table
  jal unbounded_table
  jal computed
  jal takes_addresses
  jal indirect_call
1:j 1b
end _start

# A bounded table sends s0 to its own cases, and not to `in_data`.
# CHECK: s1 is read too early: distance 7, needs 8
function absolute_table
  li a1, 1
  bltu a1, a0, 1f
  slli a0, a0, 2
  lui a1, %hi(.Labsolute)
  add a0, a0, a1
  lw a0, %lo(.Labsolute)(a0)
  mul s1, a2, a2
  lw s0, 0(sp)
  jr a0
1:nop
  ret
2:pad 5
  addi s1, s1, 1
  ret
end absolute_table
.section .rodata
.Labsolute: .word 1b, 2b
.text

# This table is in the code, and needs no relocations.
# CHECK: s2 is read too early: distance 2, needs 3
function relative_table
  andi a0, a0, 4
  lla a1, 3f
  add a0, a0, a1
  lw a0, 0(a0)
  nops 2
  add a0, a0, a1
  lw s2, 0(sp)
  jr a0
.p2align 2
3:.word 1f - 3b, 2f - 3b
1:nop
  ret
2:pad 1
  addi s2, s2, 1
  ret
end relative_table

# CHECK: s3 is read too early: distance 2, needs 3
function unbounded_table
  lla a1, .Lunbounded
  add a0, a0, a1
  lw a0, 0(a0)
  nops 2
  add a0, a0, a1
  lw s3, 0(sp)
  jr a0
1:pad 1
  addi s3, s3, 1
  ret
end unbounded_table
.section .rodata
.Lunbounded: .word 1b - .Lunbounded
.text

# A jump into unrolled code may skip any NOPs there.
# CHECK:      s4 is read too early: distance 2, needs 3
# CHECK-NEXT:   lw s4
# CHECK-NEXT:   sb s4, 0(a1)
function computed
1:auipc a2, %pcrel_hi(2f)
  add a0, a0, a2
  lw s4, 0(sp)
  pad 1
  jr %pcrel_lo(1b)(a0)
2:nops 3
  sb s4, 0(a1)
  ret
end computed

# The upper part of an address may be far from the lower one.
function takes_addresses
  lui s5, %hi(in_code)
  jal never_taken
  sw s5, 4(sp)
  li s5, 0
  beqz a0, 1f
  lw a1, 4(sp)
  nops 2
  addi a0, a1, %lo(in_code)
1:ret
end takes_addresses

# CHECK: a4 is read too early: distance 2, needs 3
function indirect_call
  lw s6, 0(sp)
  jalr a0
  pad 1
  addi a4, a4, 1
  lw s7, 0(sp)
  jalr a0
1:j 1b
end indirect_call

# CHECK: s6 is read too early: distance 2, needs 3
function in_data
  pad 1
  add s6, s6, s0
  lw a4, 0(sp)
  ret
end in_data
.data
.word in_data
.text

# CHECK: s7 is read too early: distance 2, needs 3
function in_code
  pad 1
  addi s7, s7, 1
  ret
end in_code

function never_taken
  add s6, s6, s7
  ret
end never_taken

# CHECK: 7 findings in
