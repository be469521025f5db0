# Registers and extensions that the machine lacks, even with interlocks.
# RUN: split-file %s %t
# RUN: %safe %t/lacking.s -o %t/lacking
# RUN: not dspc-hazards --machine=%t/small.yaml %t/lacking | FileCheck %t/lacking.s
# RUN: %safe %t/unchecked.s -o %t/unchecked
# RUN: not dspc-hazards --machine=%t/vector.yaml %t/unchecked \
# RUN:   | FileCheck %t/unchecked.s

#--- small.yaml
isa: rv32e
abi: ilp32e
external: {base: 0x80000000, size: 1M}

#--- lacking.s
.globl _start
_start:
# CHECK:      unsupported: this uses x16 on a 16-register core
# CHECK-NEXT:   mv a5, a6 _start{{$}}
  mv a5, a6
# CHECK: this needs M, which rv32e lacks
  mul a0, a0, a0
# CHECK: this needs A,
  lr.w a0, (a0)
# CHECK: this needs F,
  fmv.x.w a0, fa0
# CHECK: this needs D,
  fld fa0, 0(a0)
# CHECK: this needs Zicsr,
  csrr a0, mhartid
.option arch, +zba, +zifencei
# CHECK: this needs Zifencei,
  fence.i
# CHECK: this needs Zba,
  sh1add a0, a0, a0
  beqz a0, 1f
# Data that control jumps over is not checked, nor is a deliberate `unimp`.
  j 2f
  .word 0xffffffff
1:unimp
.option arch, +c
# CHECK: this needs C,
2:c.addi a0, 1
# CHECK:      this is an illegal instruction
# CHECK-NEXT:   .word 0x0000000b
  .word 0x0000000b
# CHECK-NEXT: 10 findings in

#--- vector.yaml
isa: rv32gcv
abi: ilp32
pipeline: {interlocks: false}
external: {base: 0x80000000, size: 1M}

#--- unchecked.s
.option arch, +v
.globl _start
_start:
# CHECK:      unchecked: the timing rules do not cover this instruction
# CHECK-NEXT:   vadd.vv
  vadd.vv v1, v2, v3
# An absent weak function is no finding.
  jalr zero
# CHECK: unchecked: the file has no code at the target, 0x1000
  li a0, 0x1000
  jr a0
# CHECK: 2 findings in
