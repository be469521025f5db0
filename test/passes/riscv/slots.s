# Two delay slots follow each branch and jump, and count as distance.
# RUN: %pad-slots %s | %check-nops %s

# Padded text needs nothing more.
# RUN: %pad-slots %s -o %t.s && %pad-slots %t.s | grep -c nop > %t.count
# RUN: grep -c nop %t.s | diff - %t.count

# One NOP in front of the branch serves both ways.
# CHECK-LABEL: both_ways:
# CHECK: lw a1
# CHECK-NEXT: nop # waits for lw a1
# CHECK-NEXT: beqz
# CHECK-COUNT-2: nop # delay slot
# CHECK-NEXT: sw a1
both_ways:
  lw a1, 0(a2)
  beqz a0, 1f
  sw a1, 4(a2)
1:
  sw a1, 8(a2)
# CHECK: ret
# CHECK-COUNT-2: nop # delay slot
  ret

# NOPs that are there already become the slots.
# CHECK-LABEL: filled:
# CHECK-COUNT-2: nop # delay slot
filled:
  ret
  nop

# The slots of a call run again on return: with `ret` and its own, that makes
# the distance of 6 that `mul` needs.
# CHECK-LABEL: caller:
# CHECK-NEXT: jal square
# CHECK-COUNT-2: nop # delay slot
# CHECK-NEXT: sw a0
# CHECK-COUNT-2: nop # delay slot
# CHECK-LABEL: square:
# CHECK: mul
# CHECK-NEXT: ret
# CHECK-COUNT-2: nop # delay slot
caller:
  call square
  sw a0, 0(sp)
  j caller
square:
  mul a0, a0, a0
  ret

# Only the padding puts this target out of reach. The assembler's own jump
# would have no slots.
# CHECK-LABEL: far:
# CHECK-NEXT: bne x10, x11, [[SKIP:.Lpad[0-9]+]]
# CHECK-COUNT-2: nop # delay slot
# CHECK-NEXT: j .Lfar
# CHECK-COUNT-2: nop # delay slot
# CHECK-NEXT: [[SKIP]]:
# CHECK-COUNT-1200: nop # waits for lw
# CHECK-COUNT-2: nop # delay slot
far:
  beq a0, a1, .Lfar
  .rept 300
  lw a0, 0(a0)
  .endr
  sw a0, 0(a1)
.Lfar:
  ret

# The three instructions of a semihosting call stay together.
# CHECK-LABEL: semihosting:
# CHECK: slli zero
# CHECK-NEXT: ebreak
# CHECK-NEXT: srai zero
# CHECK-NEXT: nop # waits for lw
# CHECK-COUNT-2: nop # delay slot
semihosting:
  lw a2, 0(sp)
  slli zero, zero, 0x1f
  ebreak
  srai zero, zero, 7
  sw a2, 4(sp)
  ret
