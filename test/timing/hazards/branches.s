# Hazards across the edges inside a function. The taken-branch penalty is no
# distance.
# RUN: %safe %s -o %t && %check-plain %t
# RUN: %short %s -o %t && not %check-plain %t | FileCheck %s

.include "macros.inc"

# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   lw a0, {{.*}} _start
function _start
  lw a0, 0(sp)
  beqz a1, 1f
  pad 1
  addi a0, a0, 1
1:ret
end _start

# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   lw a0, {{.*}} taken
function taken
  lw a0, 0(sp)
  beqz a1, 1f
  ret
1:pad 1
  addi a0, a0, 1
  ret
end taken

# The report names the producer that leaves the longest wait.
# CHECK:      a0 is read too early: distance 7, needs 8
# CHECK-NEXT:   mul a0, a1, a1 join+0xc
function join
  beqz a1, 1f
  lw a0, 0(sp)
  j 2f
1:mul a0, a1, a1
2:pad 7
  addi a0, a0, 1
  ret
end join

# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   lw a0, {{.*}} back_edge+0x4
# CHECK-NEXT:   add a2, a2, a0 back_edge{{$}}
function back_edge
1:add a2, a2, a0
  lw a0, 0(sp)
  pad 1
  bnez a2, 1b
  ret
end back_edge

# CHECK: the div unit is still busy: distance 11, needs 12
function own_next_trip
1:div a0, a1, a2
  pad 10
  bnez a3, 1b
  ret
end own_next_trip

# Only the taken edge waits, in a stub after the function's return.
# CHECK:      a0 is read too early: distance 7, needs 8
# CHECK-NEXT:   mul a0, a1, a1 stub
function stub
  mul a0, a1, a1
  beqz a1, 2f
  nops 6
1:addi a0, a0, 1
  ret
2:pad 5
  j 1b
end stub

# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   falls_out
# CHECK-NEXT:   fallen_into
function falls_out
  lw a0, 0(sp)
end falls_out
function fallen_into
  pad 2
  addi a0, a0, 1
  ret
end fallen_into

# CHECK: 7 findings in
