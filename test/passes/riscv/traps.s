# A trap may come right after any instruction, and `mret` may lead to any. The
# longest latency is 8, and a branch reads 2 cycles early.
# RUN: %pad-early %s --dspc-whole-program | %check-nops %s

# CHECK-LABEL: _start:
_start:
  la t0, stops
  csrw mtvec, t0
  la t0, vectors + 1
  csrw mtvec, t0
1:
  j 1b

# It is a handler because its address goes to mtvec.
# CHECK-LABEL: stops:
# CHECK-COUNT-9: nop # waits for the interrupted code
# CHECK-NEXT: addi
  .p2align 2
stops:
  addi a0, a0, 1
  ebreak
1:
  j 1b

# This one because it reaches `mret`.
# CHECK-LABEL: resumes:
# CHECK-COUNT-9: nop # waits for the interrupted code
# CHECK: lw a0
# CHECK-COUNT-3: nop # waits for lw a0
# CHECK-NEXT: mret
resumes:
  sw a0, -4(sp)
  lw a0, -4(sp)
  mret

# A vector table keeps its stride, and its jump counts as distance.
# CHECK-LABEL: vectors:
# CHECK-NEXT: j timer
# CHECK-NEXT: j timer
# CHECK-LABEL: timer:
# CHECK-COUNT-8: nop # waits for the interrupted code
# CHECK-NEXT: csrw
  .option norvc
  .p2align 6
vectors:
  j timer
  j timer
timer:
  csrw mie, zero
  mret
