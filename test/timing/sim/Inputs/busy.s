# Keeps every core of quad-dsp or octo-tile busy with dot products in its own
# banks, to measure the simulator's speed. With the symbol TRANSFERS, each core
# also fetches a block for every pass.

.include "chip.inc"
_start:
  float_on
  csrr s2, mhartid
  slli s1, s2, 20
  li t0, 0x90000000
  add s1, s1, t0
  li s3, 8000
  li s4, 0x80010000
  li t0, 0x4000
  add s5, s1, t0
1:
.ifdef TRANSFERS
  copy s5, s4, 1024
.endif
  mv a0, s1
  addi a1, s1, 2040
2:
  flw ft0, (a0)
  flw ft1, 2044(a0)
  addi a0, a0, 4
  fmadd.s fa0, ft0, ft1, fa0
  bne a0, a1, 2b
  nops 2
  fsw fa0, (s1)
.ifdef TRANSFERS
  lw t2, STARTED(zero)
3:
  lw t0, DONE(zero)
  nop
  bne t0, t2, 3b
.endif
  addi s3, s3, -1
  bnez s3, 1b
  bnez s2, park
  finish
