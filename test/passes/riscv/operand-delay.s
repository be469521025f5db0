# Branches and `jalr` read their operands two cycles early here.
# RUN: %pad-early %s | %check-nops %s

# CHECK-LABEL: branch:
# CHECK-COUNT-2: nop # waits for addi a0
# CHECK-NEXT: bnez
branch:
  addi a0, a0, -1
  bnez a0, branch
  ret

# CHECK-LABEL: restored:
# CHECK-COUNT-4: nop # waits for lw ra
# CHECK-NEXT: ret
restored:
  lw ra, 0(sp)
  ret

# Any other reader is as usual, but the caller may branch on a result at once.
# CHECK-LABEL: result:
# CHECK: addi a0
# CHECK-NEXT: slli a0
# CHECK-NEXT: nop # waits for slli
# CHECK-NEXT: ret
result:
  addi a0, a0, 1
  slli a0, a0, 2
  ret

# A function that returns at once waits for the call to write `ra`.
# CHECK-LABEL: empty:
# CHECK-COUNT-2: nop # waits for the caller's link register
  .globl empty
empty:
  ret

# The two halves of a call are a hazard themselves.
# CHECK-LABEL: leaves:
# CHECK: [[HIGH:.Lpad[0-9]+]]:
# CHECK-NEXT: auipc x6, %pcrel_hi(elsewhere)
# CHECK-COUNT-2: nop # waits for auipc
# CHECK-NEXT: jalr zero, %pcrel_lo([[HIGH]])(x6)
leaves:
  tail elsewhere
