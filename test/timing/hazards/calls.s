# Hazards across direct calls and returns.
# RUN: %safe %s -o %t && %check-plain %t
# RUN: %short %s -o %t && not %check-plain %t | FileCheck %s
# RUN: %safe -Wl,--emit-relocs %s -o %t && %check-plain %t
# RUN: %short -Wl,--emit-relocs %s -o %t && not %check-plain %t | FileCheck %s

.include "macros.inc"

# CHECK:      a0 is read too early: distance 7, needs 8
# CHECK-NEXT:   _start
# CHECK-NEXT:   reads_argument
function _start
  mul a0, a1, a1
  call reads_argument
1:j 1b
end _start
function reads_argument
  pad 5
  addi a0, a0, 1
  ret
end reads_argument

# The result comes back through a tail call.
# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   loads_result
# CHECK-NEXT:   reads_result
function reads_result
  jal passes_on
  pad 1
  addi a0, a0, 1
1:j 1b
end reads_result

# CHECK:      a2 is read too early: distance 7, needs 8
# CHECK-NEXT:   passes_on
# CHECK-NEXT:   loads_result
function passes_on
  mul a2, a1, a1
  tail loads_result
end passes_on
function loads_result
  pad 5
  lw a0, 0(a2)
  ret
end loads_result

# A result outlives a call by the shortest way through it...
# CHECK:      s0 is read too early: distance 11, needs 12
# CHECK-NEXT:   over_call
# CHECK-NEXT:   over_call
function over_call
  div s0, a1, a1
  jal short_or_long
  pad 8
  addi s0, s0, 1
1:j 1b
end over_call
function short_or_long
  beqz a0, 1f
  nops 20
1:ret
end short_or_long

# ...and reaches no other caller. Nor does another function's result.
function other_caller
  jal short_or_long
  add a0, a0, s0
1:j 1b
end other_caller

# Other instructions may stand inside a far call.
# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   split_call
# CHECK-NEXT:   far_callee
function split_call
1:auipc ra, %pcrel_hi(far_callee)
  nop
  lw a0, 0(sp)
  jalr %pcrel_lo(1b)(ra)
2:j 2b
end split_call
function far_callee
  pad 1
  addi a0, a0, 1
  ret
end far_callee

# Millicode returns through t0, to its caller only.
# CHECK:      s1 is read too early: distance 2, needs 3
# CHECK-NEXT:   save
# CHECK-NEXT:   uses_millicode
function uses_millicode
  jal t0, save
  pad 1
  addi s1, s1, 1
  ret
end uses_millicode
function save
  lw s1, 0(sp)
  jr t0
end save

# libgcc's division keeps its return address in t0.
# CHECK:      a0 is read too early: distance 2, needs 3
# CHECK-NEXT:   moves_link
# CHECK-NEXT:   calls_moves_link
function calls_moves_link
  jal moves_link
  pad 1
  addi a0, a0, 1
1:j 1b
end calls_moves_link
function moves_link
  mv t0, ra
  jal short_or_long
  lw a0, 0(sp)
  jr t0
end moves_link

# CHECK:      ra is read too early: distance 2, needs 3
# CHECK-NEXT:   recursive
# CHECK-NEXT:   ret
function recursive
  beqz a0, 1f
  jal recursive
  lw ra, 0(sp)
  pad 2
1:ret
end recursive

# Nothing follows a call that ends its function, or whose callee cannot return.
function ends_with_call
  div s2, a1, a1
  jal short_or_long
  nop
end ends_with_call
function calls_endless
  addi s2, s2, 1
  jal _start
  lw a0, 0(sp)
  addi a0, a0, 1
end calls_endless

# The return of a longjmp comes out after the call of setjmp.
# CHECK:      s3 is read too early: distance 2, needs 3
# CHECK-NEXT:   restore_context
# CHECK-NEXT:   resumed
function resumed
  jal save_context
  pad 1
  addi s3, s3, 1
  jal restore_context
end resumed
function save_context
  sw ra, 0(a0)
  sw sp, 4(a0)
  ret
end save_context
function restore_context
  lw ra, 0(a0)
  lw sp, 4(a0)
  nop
  lw s3, 8(a0)
  ret
end restore_context

# CHECK: 9 findings in

# A target for any jump that is wrongly taken to be unresolved.
function bystander
  add a0, a0, s1
  ret
end bystander
.data
.word bystander
