# A trap may come right after any instruction, and mret may go before any.
# RUN: %safe %s -o %t && %check-plain %t
# RUN: %short %s -o %t && not %check-plain %t | FileCheck %s
# RUN: %safe -Wl,--emit-relocs %s -o %t && %check-plain %t
# RUN: %short -Wl,--emit-relocs %s -o %t && not %check-plain %t | FileCheck %s

.include "macros.inc"

function _start
  lla a0, direct
  csrw mtvec, a0
  lla a0, vectors
  ori a0, a0, 1
  csrw mtvec, a0
  lla a0, passed
  jal install
  lla a0, called
  jal called
end _start

function install
  csrw mtvec, a0
  ret
end install

# CHECK:      sp is read too early after a trap: distance 11, needs 12
# CHECK-NEXT:   nop direct{{$}}
# CHECK-NEXT:   addi sp, sp, -16 direct+0x28
function direct
  pad 11
  addi sp, sp, -16
1:j 1b
end direct

vectors:
  j 1f
  j 2f
# CHECK: a0 is written out of order after a trap: distance 11, needs 12
1:pad 10
  csrr a0, mcause
  mret
# CHECK: the div unit is still busy after a trap: distance 11, needs 12
2:pad 10
  div zero, zero, zero
3:j 3b

# This is a handler only by its looks.
# CHECK: fa0 is read too early after a trap: distance 11, needs 12
# CHECK: a0 is still in flight after mret: distance 2, needs 3
function passed
  pad 11
  fsw fa0, 0(zero)
  lw a0, 0(sp)
  pad 1
  mret
end passed

# This is none: it starts a task.
function called
  csrw mepc, a0
  mret
end called

# CHECK: warning: install writes an unknown value to mtvec
# CHECK: 5 findings in
