# Without interlocks, each rule is broken by one instruction and kept exactly.

# RUN: %split && %link32 p.s -Wa,--defsym,SHORT=0 -o safe.elf
# RUN: dspc-sim --machine=m.yaml safe.elf --stats=- | FileCheck %s --check-prefix=SAFE
#      SAFE: "stall_cycles": 0,
#      SAFE: "hazards": 0,
# SAFE-NEXT: "exit_status": 0

# RUN: %link32 p.s -Wa,--defsym,SHORT=1 -o short.elf
# RUN: not dspc-sim --machine=m.yaml short.elf --stats=first.json 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error
# RUN: FileCheck %s --check-prefix=FIRST < first.json
#      FIRST: "hazards": 1,
# FIRST-NEXT: "exit_status": null

# RUN: not dspc-sim --machine=m.yaml short.elf --keep-going 2>&1 \
# RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=error

#--- m.yaml
isa: rv32imf
abi: ilp32
pipeline:
  interlocks: false
  latency: {load: 3, mul: 4, div: 8, fp: 2, fp-div: 6}
  branch-operand-delay: 1
  taken-branch-penalty: 5
external: {base: 0x80000000, size: 1M, wait: 7}

#--- p.s
.include "host.inc"
_start:
  float_on
  li sp, 0x80080000

# The load's wait is no distance.
#      CHECK: error: hazard in cycle 12: t1 is read 1 instruction too early
# CHECK-NEXT: 0x8000000c: lw t1, 0(sp) in _start+0xc (p.s:[[#@LINE+2]])
# CHECK-NEXT: 0x80000014: mv t2, t1 in _start+0x14 (p.s:[[#@LINE+3]])
  lw t1, (sp)
  nops 2-SHORT
  mv t2, t1

# Nor is the penalty.
#      ALL: error: {{.*}} t3 is read 1 instruction too early
# ALL-NEXT: mul t3
# ALL-NEXT: add t4, zero, t3
  mul t3, t2, t2
  j 1f
1:nops 2-SHORT
  add t4, zero, t3

#      ALL: error: {{.*}} t5 is read 1 instruction too early
# ALL-NEXT: li t5, 0
# ALL-NEXT: bnez t5
  li t5, 0
  nops 1-SHORT
  bnez t5, 1f
1:

# ALL: error: {{.*}} ft0 is read 1 instruction too early
  fadd.s ft0, ft1, ft1
  nops 1-SHORT
  fmadd.s ft2, ft1, ft1, ft0

#      ALL: error: {{.*}} s0 is written again 1 instruction too early
# ALL-NEXT: mul s0
# ALL-NEXT: li s0, 1
  mul s0, t2, t2
  nops 3-SHORT
  li s0, 1

# ALL: error: {{.*}} the divider is used again 1 instruction too early
  div s1, t2, t2
  nops 7-SHORT
  rem s2, t2, t2

# ALL: error: {{.*}} the floating-point divider is used again 1 instruction
  fdiv.s ft3, ft1, ft1
  nops 5-SHORT
  fsqrt.s ft4, ft1

# ALL: note: hazards in all: 7
  finish
