# A taken branch runs its slots, which count as instructions, as NOPs and as
# distance. Running at full speed and step by step must give the same counts.

# RUN: %split && %link32 p.s -o p.elf
# RUN: dspc-sim --machine=m.yaml p.elf --measure=f --stats=fast.json
# RUN: dspc-sim --machine=m.yaml p.elf --measure=f --stats=steps.json --keep-going
# RUN: diff fast.json steps.json
# RUN: FileCheck %s < fast.json

# RUN: %link32 p.s -Wa,--defsym,FILLED=1 -o filled.elf
# RUN: not dspc-sim --machine=m.yaml filled.elf 2>&1 | FileCheck %s --check-prefix=FILLED
# RUN: not dspc-sim --machine=m.yaml filled.elf --keep-going --trace 2>&1 \
# RUN:   | FileCheck %s --check-prefix=RUNS

#--- m.yaml
isa: rv32im_zicsr
abi: ilp32
pipeline:
  interlocks: false
  latency: {mul: 4}
  branch-delay-slots: 2
  taken-branch-penalty: 1
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
# Besides f: the call with its penalty, its slots twice, and 10 instructions.
#      CHECK: "cycles": 29,
# CHECK-NEXT: "instructions": 26,
# CHECK-NEXT: "nops": 10,
_start:
  la t0, 1f
  csrw mepc, t0
  mret                          # has no slots
  unimp
1:jal f
  nops 2
  li t0, 0
  finish

#      CHECK: "max_cycles": 13,
# CHECK-NEXT: "cycles": 13,
# CHECK-NEXT: "instructions": 11,
# CHECK-NEXT: "nops": 6,
f:
  mul t0, t1, t1                # 1
#      FILLED: error: hazard in cycle 9: a delay slot holds no NOP
# FILLED-NEXT: j {{.*}} in f+0x4 (p.s:[[#@LINE+2]])
# FILLED-NEXT: li t2, 7 in f+0xc (p.s:[[#@LINE+4]])
  j 1f                          # 1 + 1 + 2 slots
  nop
.ifdef FILLED
  li t2, 7
.else
  nop
.endif
  unimp
#      RUNS: li t2, 7 t2=0x00000007
# RUNS-NEXT: mv t1, t0
1:mv t1, t0                     # 1, four places after the mul
  bnez zero, 1b                 # 1
  nops 2                        # 2
  ret                           # 1 + 1 + 2 slots
  nops 2
