# Each timing rule in straight code, with and without compressed instructions.
# RUN: %safe %s -o %t && %check-plain %t | FileCheck %s --check-prefix=SAFE
# RUN: %short -g %s -o %t
# RUN: not %check-plain %t | FileCheck %s --check-prefixes=CHECK,PLACE
# RUN: %safe -march=rv32imafdc %s -o %t && %check-plain %t
# RUN: %short -march=rv32imafdc %s -o %t && not %check-plain %t | FileCheck %s

# With interlocks the hardware waits.
# RUN: sed 's/interlocks: false/interlocks: true/' %S/Inputs/plain.yaml > %t.yaml
# RUN: dspc-hazards --machine=%t.yaml %t

# SAFE: no hazards in {{[0-9]+}} instructions of 1 function on {{.*}}plain.yaml

.include "macros.inc"
.option arch, +zbb

function _start
# CHECK:      hazard: a0 is read too early: distance 2, needs 3
# PLACE-NEXT:   0x8000{{.*}}  lw a0, 0(a1)    _start (rules.s:[[#@LINE+2]])
# PLACE-NEXT:   0x8000{{.*}}  add a2, a2, a0  _start+0x8 (rules.s:[[#@LINE+3]])
  lw a0, 0(a1)
  pad 2
  add a2, a2, a0

# A store reads both of its registers.
# CHECK: a0 is read too early: distance 7, needs 8
# CHECK: a1 is read too early: distance 2, needs 3
  mulhu a0, a1, a2
  pad 7
  sw a0, 0(a1)
  amoadd.w.aq a1, a2, (a3)
  pad 2
  fsd fa0, 0(a1)

# CHECK: a0 is read too early: distance 2, needs 3
  sc.w a0, a1, (a2)
  pad 2
  csrw mscratch, a0

# The third source counts, and both widths share a register.
# CHECK: fa3 is read too early: distance 3, needs 4
  fcvt.d.w fa3, a0
  pad 3
  fmadd.s fa0, fa1, fa2, fa3

# A move between the register files is of class fp, and a float load is a load.
# CHECK: a0 is read too early: distance 3, needs 4
# CHECK: fa5 is read too early: distance 2, needs 3
  fmv.x.w a0, fa4
  pad 3
  flw fa5, 0(a0)
  pad 2
  fsw fa5, 0(sp)

# CHECK: a0 is written out of order: distance 5, needs 6
  mul a0, a1, a2
  pad 5
  lw a0, 0(sp)

# CHECK: the div unit is still busy: distance 11, needs 12
  div a3, a1, a2
  pad 11
  remu a4, a1, a2

# The two units are independent.
# CHECK: the fp-div unit is still busy: distance 5, needs 6
  fdiv.s fa0, fa1, fa2
  pad 5
  fsqrt.d fa3, fa1

# An instruction of another extension has its registers and class too.
# CHECK: a5 is read too early: distance 2, needs 3
# CHECK: clz a5, a5
  lw a5, 0(sp)
  pad 2
  clz a5, a5
  addi a5, a5, 1

# No hazards: on x0, between pipelined instructions, on a write after a read,
# between x10 and f10, and on what ecall and ebreak read.
  lw zero, 0(sp)
  add a1, zero, zero
  mul a2, a1, a1
  mul a2, a1, a1
  li a1, 0
  lw a0, 0(sp)
  fsw fa0, 0(sp)
  ecall
  ebreak
end _start

# CHECK: 11 findings in
