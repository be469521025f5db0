# With --keep-going, an early reader gets what the register holds at that time.
# The same program on a machine with interlocks gets the latest values.

# RUN: %split && %link32 p.s -o p.elf
# RUN: not dspc-sim --machine=m.yaml p.elf --keep-going --stats=s.json \
# RUN:   | FileCheck %s --match-full-lines
# RUN: FileCheck %s --check-prefix=STATS < s.json
# RUN: sed s/false/true/ m.yaml > interlocked.yaml
# RUN: dspc-sim --machine=interlocked.yaml p.elf --keep-going \
# RUN:   | FileCheck %s --check-prefix=INTERLOCKED --match-full-lines

#       CHECK: aabbcxo
# INTERLOCKED: bbcccyn
#       STATS: "hazards": 6,
#  STATS-NEXT: "exit_status": 0

#--- m.yaml
isa: rv32im
abi: ilp32
pipeline:
  interlocks: false
  latency: {mul: 4}
  branch-operand-delay: 1
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
_start:
  la a1, text
  li s0, 1
  li s1, 'b'
  li s2, 'c'

# Two results are in flight, and each shows from its own arrival.
  li t0, 'a'
  mul t0, s0, s1                # 0, arrives at 4
  sb t0, 0(a1)                  # 1
  sb t0, 1(a1)                  # 2
  mul t0, s0, s2                # 3, arrives at 7
  sb t0, 2(a1)                  # 4
  nop
  sb t0, 3(a1)                  # 6
  sb t0, 4(a1)                  # 7

# The slower, older write lands last, and stays.
  li s1, 'x'
  mul t1, s0, s1
  li t1, 'y'
  nops 4
  sb t1, 5(a1)

# A branch still compares the old value when others see the new one.
  li t3, 'o'
  li t2, 1
  beqz t2, 1f
  li t3, 'n'
1:sb t3, 6(a1)

  host 0x04
  finish

.data
text: .asciz ".......\n"
