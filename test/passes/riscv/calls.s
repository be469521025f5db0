# An object alone has every result ready wherever other code takes over. A whole
# program waits only for what the other side reads.
# RUN: %pad-plain %s | %check-nops %s --check-prefixes=CHECK,ALONE
# RUN: %pad-plain %s --dspc-whole-program | %check-nops %s --check-prefixes=CHECK,WHOLE

# CHECK-LABEL: _start:
# CHECK: lw a0
# WHOLE-NEXT: nop # waits for lw a0, 0(sp)
# WHOLE-NEXT: jal reads_argument
# ALONE: auipc ra, %pcrel_hi(reads_argument)
# ALONE-NEXT: jalr ra
# CHECK-NEXT: lw a0
# ALONE-NEXT: nop # waits for lw a0, 4(sp)
# CHECK-NEXT: jal replaceable
# CHECK-NEXT: jal unused_result
# CHECK-NEXT: jal used_result
# WHOLE-NEXT: nop # waits for lw a0, 12(sp)
# CHECK-NEXT: sw a0
  .globl _start, reads_argument, unused_result, used_result
_start:
  lw a0, 0(sp)
  call reads_argument
  lw a0, 4(sp)
  jal replaceable
  jal unused_result
  jal used_result
  sw a0, 0(sp)
1:
  j 1b

# CHECK-LABEL: reads_argument:
reads_argument:
  addi a0, a0, 1
  ret

# CHECK-LABEL: replaceable:
  .weak replaceable
replaceable:
  ret

# CHECK-LABEL: unused_result:
# ALONE: nop # waits for lw a1
unused_result:
  lw a1, 8(sp)
  ret

# CHECK-LABEL: used_result:
# ALONE: nop # waits for lw a0
used_result:
  lw a0, 12(sp)
  ret

# Anything may call a function whose address is taken.
# CHECK-LABEL: callback:
# CHECK: nop # waits for lw a0
callback:
  lw a0, 0(a0)
  ret
  .pushsection .data
  .word callback
  .popsection

# CHECK-LABEL: calls_pointer:
# CHECK: mul a0
# CHECK-COUNT-2: nop # waits for mul
# CHECK-NEXT: jalr a1
calls_pointer:
  mul a0, a0, a0
  jalr a1
  jal switches_stack
  unimp

# As in longjmp, this `ret` may lead anywhere.
# CHECK-LABEL: switches_stack:
# CHECK: lw s0
# CHECK-NEXT: nop # waits for lw s0
switches_stack:
  lw ra, 0(a0)
  lw sp, 4(a0)
  lw s0, 8(a0)
  ret
