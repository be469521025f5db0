# --measure times outermost calls. Here every instruction takes one cycle.

# RUN: %split && %link32 p.s -o p.elf
# RUN: %measure-each m.yaml p.elf countdown recursive inner tail_caller \
# RUN:   tail_callee millicode escapes never quit | FileCheck %s
# RUN: not dspc-sim --machine=m.yaml p.elf --measure=absent 2>&1 \
# RUN:   | FileCheck %s --check-prefix=ABSENT -DNAME=absent
# RUN: not dspc-sim --machine=m.yaml p.elf --measure=variable 2>&1 \
# RUN:   | FileCheck %s --check-prefix=ABSENT -DNAME=variable
# ABSENT: error: cannot measure '[[NAME]]': the program has no such function

#--- m.yaml
isa: rv32i
abi: ilp32
external: {base: 0x80000000, size: 1M}

#--- p.s
.include "host.inc"
_start:
  li sp, 0x80080000
  li a0, 5
  jal countdown
  li a0, 2
  jal countdown
  li a0, 2
  jal recursive
  jal tail_caller
  jal t0, millicode
  li a0, 1
again:
  jal escapes
  jal quit

# A loop back to the entry is no new call: 11 + 5.
# CHECK: countdown: calls 2, cycles 16, max_cycles 11
countdown:
  addi a0, a0, -1
  bnez a0, countdown
  ret

# Two rounds of 7 here and 2 in `inner`, and the 2 of the last call.
# CHECK-NEXT: recursive: calls 1, cycles 20, max_cycles 20
recursive:
  bnez a0, 1f
  ret
1:addi sp, sp, -16
  sw ra, (sp)
  jal inner
  lw ra, (sp)
  addi sp, sp, 16
  ret

# Both calls return to one address; the inner one does not end the span.
# CHECK-NEXT: inner: calls 1, cycles 13, max_cycles 13
inner:
  addi a0, a0, -1
  j recursive

# CHECK-NEXT: tail_caller: calls 1, cycles 4,
tail_caller:
  nop
  j tail_callee

# CHECK-NEXT: tail_callee: calls 1, cycles 2,
tail_callee:
  nop
  ret

# CHECK-NEXT: millicode: calls 1, cycles 2,
millicode:
  addi sp, sp, -16
  jr t0

# The first call leaves as longjmp would.
# CHECK-NEXT: warning: calls of 'escapes' that did not return are left out
# CHECK-NEXT: escapes: calls 1, cycles 2,
escapes:
  bnez a0, 1f
  ret
1:li a0, 0
  j again

# CHECK-NEXT: warning: 'never' was never called
# CHECK-NEXT: never: calls 0, cycles 0,
never:
  ret

# CHECK-NEXT: warning: calls of 'quit' that did not return are left out
# CHECK-NEXT: quit: calls 0, cycles 0,
quit:
  finish

.data
variable: .word 0
