# With interlocks, the core stalls until each rule holds. The comments give the
# cycle in which an instruction issues, counted from the function's entry.

# RUN: %split && %link32 p.s -o p.elf
# RUN: %measure-each m.yaml p.elf independent alu load float_load atomic mul \
# RUN:   div fp addend fp_div overlapped x0_is_free rewrite pipelined \
# RUN:   divider float_divider two_dividers host_call | FileCheck %s

#--- m.yaml
isa: rv32imafd
abi: ilp32
pipeline:
  latency: {alu: 2, load: 3, mul: 4, div: 10, fp: 5, fp-div: 12}
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
_start:
  float_on
  li sp, 0x80080000
  li s0, 0x13
  li s1, 1
  calls independent, alu, load, float_load, atomic, mul, div, fp, addend
  calls fp_div, overlapped, x0_is_free, rewrite, pipelined, divider
  calls float_divider, two_dividers, host_call
  finish

# CHECK: independent: calls 1, cycles 3,
independent:
  li t0, 1                      # 0
  li t1, 2                      # 1
  ret                           # 2

# CHECK: alu: calls 1, cycles 4,
alu:
  li t0, 1                      # 0
  add t1, t2, t0                # 2
  ret                           # 3

# CHECK: load: calls 1, cycles 5,
load:
  lw t0, (sp)                   # 0
  sw t0, (sp)                   # 3
  ret                           # 4

# CHECK: float_load: calls 1, cycles 5,
float_load:
  fld ft0, (sp)                 # 0
  fneg.d ft1, ft0               # 3
  ret                           # 4

# CHECK: atomic: calls 1, cycles 8,
atomic:
  amoadd.w t0, zero, (sp)       # 0
  sc.w t1, t0, (sp)             # 3
  mv t2, t1                     # 6
  ret                           # 7

# CHECK: mul: calls 1, cycles 6,
mul:
  mulhu t0, t1, t1              # 0
  mv t1, t0                     # 4
  ret                           # 5

# CHECK: div: calls 1, cycles 12,
div:
  rem t0, t1, t1                # 0
  mv t1, t0                     # 10
  ret                           # 11

# Moves between the register files are floating-point instructions too.
# CHECK: fp: calls 1, cycles 12,
fp:
  fadd.s ft0, ft1, ft1          # 0
  fmv.x.w t0, ft0               # 5
  mv t1, t0                     # 10
  ret                           # 11

# CHECK: addend: calls 1, cycles 7,
addend:
  fmul.d ft0, ft1, ft1          # 0
  fmadd.d ft2, ft1, ft1, ft0    # 5
  ret                           # 6

# CHECK: fp_div: calls 1, cycles 14,
fp_div:
  fsqrt.s ft0, ft1              # 0
  fsw ft0, (sp)                 # 12
  ret                           # 13

# A stall is distance for every result in flight.
# CHECK: overlapped: calls 1, cycles 7,
overlapped:
  mul t0, t2, t2                # 0
  lw t1, (sp)                   # 1
  mv t2, t1                     # 4
  mv t3, t0                     # 5
  ret                           # 6

# CHECK: x0_is_free: calls 1, cycles 4,
x0_is_free:
  div zero, t1, t1              # 0
  mv t0, zero                   # 1
  nop                           # 2
  ret                           # 3

# The load must finish after the division: 8 + 3 > 0 + 10.
# CHECK: rewrite: calls 1, cycles 10,
rewrite:
  div t0, t1, t1                # 0
  lw t0, (sp)                   # 8
  ret                           # 9

# CHECK: pipelined: calls 1, cycles 5,
pipelined:
  mul t0, t2, t2                # 0
  mul t1, t2, t2                # 1
  fadd.s ft0, ft2, ft2          # 2
  fadd.s ft1, ft2, ft2          # 3
  ret                           # 4

# The unit is busy even if the result is dropped.
# CHECK: divider: calls 1, cycles 12,
divider:
  div zero, t2, t2              # 0
  remu t1, t2, t2               # 10
  ret                           # 11

# CHECK: float_divider: calls 1, cycles 14,
float_divider:
  fdiv.s ft0, ft2, ft2          # 0
  fsqrt.d ft1, ft2              # 12
  ret                           # 13

# CHECK: two_dividers: calls 1, cycles 3,
two_dividers:
  div t0, t2, t2                # 0
  fdiv.s ft0, ft2, ft2          # 1
  ret                           # 2

# ebreak does not wait for a0, which asks for SYS_ERRNO.
# CHECK: host_call: calls 1, cycles 5,
host_call:
  div a0, s0, s1                # 0
  slli x0, x0, 0x1f             # 1
  ebreak                        # 2
  srai x0, x0, 7                # 3
  ret                           # 4
