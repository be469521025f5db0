# Each timing rule gets just the NOPs that it needs.
# RUN: %pad-plain %s | %check-nops %s

# Each NOP names the instruction that it waits for.
# CHECK-LABEL: load_use:
# CHECK-NEXT: lw a0
# CHECK-NEXT: nop # waits for lw a0, 0(a0)
# CHECK-NEXT: nop # waits for lw a0, 0(a0)
# CHECK-NEXT: addi
load_use:
  lw a0, 0(a0)
  addi a0, a0, 1
  ret

# Other instructions count as distance, and so do NOPs that are there already.
# CHECK-LABEL: distance:
# CHECK: nop{{$}}
# CHECK-NEXT: nop # waits for mul
# CHECK-NEXT: sw a0
distance:
  mul a0, a0, a0
  addi a1, a1, 1
  nop
  sw a0, 0(a1)
  ret

# One run of NOPs serves both loads.
# CHECK-LABEL: shared:
# CHECK: lw a1
# CHECK-COUNT-2: nop # waits for lw a1
shared:
  lw a0, 0(a2)
  lw a1, 4(a2)
  add a0, a0, a1
  ret

# A later write must also arrive later.
# CHECK-LABEL: write_order:
# CHECK: mul a0
# CHECK-COUNT-1: nop # waits for mul
# CHECK-NEXT: lw a0
# CHECK-COUNT-2: nop # waits for lw
# CHECK-NEXT: li a0
write_order:
  mul a0, a1, a1
  lw a0, 0(a1)
  li a0, 1
  ret

# x0 has no hazards, and a write may follow a read at once.
# CHECK-LABEL: no_hazard:
no_hazard:
  lw zero, 0(a0)
  add a0, zero, zero
  ret

# The divider takes one division at a time, even one without a result.
# CHECK-LABEL: divider:
# CHECK: div zero
# CHECK-COUNT-7: nop # waits for div
# CHECK-NEXT: rem a2
# CHECK-COUNT-7: nop # waits for rem
divider:
  div zero, a0, a1
  rem a2, a0, a1
  mv a0, a2
  ret

# The float divider is another unit, and also takes the roots.
# CHECK-LABEL: float_divider:
# CHECK: div a0
# CHECK-NEXT: fdiv.s
# CHECK-COUNT-9: nop # waits for fdiv.s
# CHECK-NEXT: fsqrt.d
# CHECK-COUNT-9: nop # waits for fsqrt.d
float_divider:
  div a0, a0, a1
  fdiv.s fa0, fa1, fa2
  fsqrt.d fa3, fa4
  fsd fa3, 0(a1)
  ret

# The multiplier is pipelined.
# CHECK-LABEL: multiplier:
# CHECK: mul a0
# CHECK-NEXT: mulhu a1
# CHECK-COUNT-3: nop # waits for mulhu
multiplier:
  mul a0, a2, a3
  mulhu a1, a2, a3
  xor a0, a0, a1
  ret

# f10 is not x10. Float loads are loads; moves and comparisons are `fp`; the
# third operand of a fused operation is read like the others.
# CHECK-LABEL: floats:
# CHECK: flw fa0
# CHECK-NEXT: addi
# CHECK-NEXT: nop # waits for flw
# CHECK-NEXT: fmadd.s
# CHECK-COUNT-4: nop # waits for fmadd.s
# CHECK-NEXT: feq.s
# CHECK-COUNT-4: nop # waits for feq.s
floats:
  flw fa0, 0(a0)
  addi a0, a0, 4
  fmadd.s fa1, fa2, fa3, fa0
  feq.s a0, fa1, fa1
  addi a0, a0, 1
  ret

# Atomics are loads, `sc` too.
# CHECK-LABEL: atomics:
# CHECK-COUNT-2: nop # waits for amoadd.w
# CHECK-COUNT-2: nop # waits for sc.w
atomics:
  amoadd.w a0, a1, (a2)
  sc.w a3, a0, (a2)
  mv a0, a3
  ret

# `.insn` that spells a standard instruction has that one's latency.
# CHECK-LABEL: spelled:
# CHECK-COUNT-3: nop # waits for .insn r
spelled:
  .insn r 0x33, 0, 1, a0, a1, a2
  addi a0, a0, 1
  ret

# Macros and several statements on a line are taken apart first.
# CHECK-LABEL: expanded:
# CHECK-COUNT-4: nop # waits for lw a0
.macro follow
  lw a0, 0(a0); addi a0, a0, 4
.endm
expanded:
  .rept 2
  follow
  .endr
  ret
