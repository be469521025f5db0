# After `mv sp`, a return may lead into another task, with a load in flight.
# RUN: clang-22 --target=riscv32-unknown-elf -march=rv32imfd -mabi=ilp32d -nostdlib \
# RUN:   -fuse-ld=lld -Wl,-N,-Ttext=0x80000000,--emit-relocs %s -o %t
# RUN: not dspc-hazards --machine=exposed-rv32 %t | FileCheck %s
#      CHECK: hazard: s0 is read too early
# CHECK-NEXT: switch_to
# CHECK-NEXT: fresh
# CHECK-NEXT: 1 finding

	.text
	.globl _start
	.type _start,@function
_start:
	li sp, 0x80100000
	li a1, 0x80080000
	la t0, fresh
	sw t0, 0(a1)
	li t0, 7
	sw t0, 4(a1)
	li a0, 0x80070000
	call switch_to
1:	j 1b
	.size _start, .-_start
	.type switch_to,@function
switch_to:
	addi sp, sp, -16
	sw ra, 0(sp)
	sw s0, 4(sp)
	sw sp, 0(a0)
	mv sp, a1
	lw ra, 0(sp)
	nop
	lw s0, 4(sp)
	ret
	.size switch_to, .-switch_to
	.type fresh,@function
fresh:
	addi a2, s0, 0
	li a0, 0x18
	li a1, 0x20026
	slli x0,x0,0x1f
	ebreak
	srai x0,x0,7
	.size fresh, .-fresh
