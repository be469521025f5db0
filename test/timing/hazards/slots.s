# Delay slots count as distance, and branches read their operands early.
# RUN: %safe %s -o %t && %check-slots %t
# RUN: %short %s -o %t && not %check-slots %t | FileCheck %s
# RUN: %safe -march=rv32imc %s -o %t && %check-slots %t

# Interlocks do not excuse a slot.
# RUN: sed 's/interlocks: false/interlocks: true/' %S/Inputs/slots.yaml > %t.yaml
# RUN: %short %s -o %t && not dspc-hazards --machine=%t.yaml %t \
# RUN:   | FileCheck %s --check-prefix=SLOT --implicit-check-not=hazard:

.include "macros.inc"

# CHECK:      a0 is read too early: distance 3, needs 4
# CHECK:        beqz a0
# CHECK:      a1 is read too early: distance 11, needs 12
function _start
  li a0, 1
  pad 3
  beqz a0, 1f
  nops 2
  mul a1, a0, a0
  j 1f
  nops 2
1:pad 8
  addi a1, a1, 1
  ret
  nops 2
end _start

# CHECK:      ra is read too early: distance 3, needs 4
# CHECK-NEXT:   auipc ra
# CHECK-NEXT:   jalr
function calls
1:auipc ra, %pcrel_hi(leaf)
  pad 3
  jalr %pcrel_lo(1b)(ra)
  nops 2
# The slots of the return run, and then those of the call again.
# CHECK:      a0 is read too early: distance 11, needs 12
  pad 6
  addi a0, a0, 1
  jal empty
  nops 2
end calls
function leaf
  mul a0, a2, a2
  ret
  nops 2
end leaf

# CHECK:      ra is read too early: distance 3, needs 4
# CHECK-NEXT:   jal {{.*}} calls
# CHECK-NEXT:   ret empty
function empty
  pad 1
  ret
  nops 2
end empty

# CHECK:     delay slot: slot 2 of 2 holds no NOP
# SLOT:      delay slot: slot 2 of 2 holds no NOP
# SLOT-NEXT:   bnez a2, {{.*}} filled
# SLOT-NEXT:   ecall filled+0x8
function filled
1:bnez a2, 1b
  pad 2
  ecall
  ebreak
  mret
end filled

# CHECK: delay slot: slot 2 of 2 is past the end of the code
# SLOT:  delay slot: slot 2 of 2 is past the end of the code
function last
  ret
  pad 2
end last

# CHECK: 7 findings in
# SLOT:  2 findings in
