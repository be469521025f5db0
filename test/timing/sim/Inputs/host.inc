# Macros for test programs. They have no hazards while `alu` latency is 1.

# A semihosting call whose parameter is in a1.
.macro host operation
  li a0, \operation
  .option push
  .option norvc
  slli x0, x0, 0x1f
  ebreak
  srai x0, x0, 7
  .option pop
.endm

# Exits an RV32 program with status 0, in five instructions.
.macro finish
  li a1, 0x20026
  host 0x18
.endm

.macro nops count
  .rept \count
  nop
  .endr
.endm

# Calls each function with nothing in flight.
.macro calls names:vararg
  .irp name, \names
  jal \name
  nops 16
  .endr
.endm

.macro float_on
  li t0, 0x2000
  csrs mstatus, t0
.endm

.globl _start
