# Without a handler of the program's own, an exception is the simulator's error.
# Each case is the entry point of a program of its own.

# RUN: %split
# DEFINE: %{case} =
# DEFINE: %{machine} = m.yaml
# DEFINE: %{check} = %link32 p.s -Wl,-e,%{case} -o p.elf && \
# DEFINE:   not dspc-sim --machine=%{machine} p.elf 2>&1 \
# DEFINE:   | FileCheck %s --check-prefix=%{case}

#--- m.yaml
isa: rv32iaf_zba
abi: ilp32
rom: {base: 0x80000000, size: 4K}
external: {base: 0x90000000, size: 4K}

#--- e.yaml
isa: rv32e
abi: ilp32e
external: {base: 0x80000000, size: 4K}

#--- p.s
.include "host.inc"
.macro case name
  .globl \name
  \name:
.endm

# REDEFINE: %{case} = ILLEGAL
# RUN: %{check}
#      ILLEGAL: dspc-sim: error: illegal instruction{{$}}
# ILLEGAL-NEXT: 0x80000000: .word 0x00002063 in ILLEGAL
case ILLEGAL
  .insn 4, 0x00002063

# REDEFINE: %{case} = LACKING
# RUN: %{check}
#      LACKING: error: illegal instruction: it needs M, which rv32iaf_zba lacks
# LACKING-NEXT: mul a0, a0, a0 in LACKING (p.s:[[#@LINE+2]])
case LACKING
  mul a0, a0, a0

# REDEFINE: %{case} = UNKNOWN
# RUN: %{check}
#      UNKNOWN: error: the machine has this instruction, but the simulator does not
# UNKNOWN-NEXT: sh1add
case UNKNOWN
  .option arch, +zba
  sh1add a0, a0, a0

# REDEFINE: %{case} = OFF
# RUN: %{check}
# OFF: error: illegal instruction: mstatus.FS has floating point switched off
case OFF
  flw ft0, (a0)

# REDEFINE: %{case} = ROUNDING
# RUN: %{check}
# ROUNDING: error: illegal instruction: frm holds no valid rounding mode
case ROUNDING
  float_on
  csrwi frm, 5
  fadd.s ft0, ft0, ft0

# REDEFINE: %{case} = CSR
# RUN: %{check}
# CSR: error: illegal instruction: CSR 0x180 is absent or read-only
case CSR
  csrr a0, satp

# REDEFINE: %{case} = LOAD
# RUN: %{check}
#      LOAD: error: load from 0x90000ffe, outside memory (external memory at 0x90000000-0x90000fff, rom at 0x80000000-0x80000fff)
# LOAD-NEXT: lw a0, -2(a0) in LOAD+0x4 (p.s:[[#@LINE+3]])
case LOAD
  li a0, 0x90001000
  lw a0, -2(a0)

# The start-up code's default handler counts as none.
# REDEFINE: %{case} = STORE
# RUN: %{check}
#      STORE: error: store to 0x00000008, outside memory
# STORE-NEXT: sb a0, 8(zero) in STORE+0xc
case STORE
  la t0, __dspc_unhandled_trap
  csrw mtvec, t0
  sb a0, 8(zero)
__dspc_unhandled_trap:
  finish

# REDEFINE: %{case} = ROM
# RUN: %{check}
# ROM: error: store to 0x80000000, which is rom
case ROM
  li a0, 0x80000000
  sw a0, (a0)

# REDEFINE: %{case} = NULL
# RUN: %{check}
#      NULL: error: jump to 0x00000000, outside memory
# NULL-NEXT: jalr a0 in NULL (p.s:[[#@LINE+2]])
case NULL
  jalr a0

# REDEFINE: %{case} = HALFWAY
# RUN: %{check}
# HALFWAY: error: jump to the misaligned address 0x80000002
case HALFWAY
  li a0, 0x80000002
  jr a0

# REDEFINE: %{case} = ATOMIC
# RUN: %{check}
# ATOMIC: error: atomic access to the misaligned address 0x90000002
case ATOMIC
  li a0, 0x90000002
  amoor.w a0, a0, (a0)

# REDEFINE: %{case} = ECALL
# RUN: %{check}
# ECALL: error: ecall with no trap handler
case ECALL
  ecall

# REDEFINE: %{case} = BREAK
# RUN: %{check}
# BREAK: error: breakpoint with no trap handler
case BREAK
  ebreak

# REDEFINE: %{case} = HANDLER
# RUN: %{check}
# HANDLER: error: instruction fetch from 0x00000040, outside memory
case HANDLER
  li t0, 64
  csrw mtvec, t0
  ecall

# REDEFINE: %{case} = SLEEP
# RUN: %{check}
# SLEEP: error: the core sleeps, and nothing can wake it
case SLEEP
  wfi

# REDEFINE: %{case} = OPERATION
# RUN: %{check}
#      OPERATION: error: semihosting call 0x99 is unknown
# OPERATION-NEXT: ebreak in OPERATION+0x8
case OPERATION
  host 0x99

# REDEFINE: %{case} = POINTER
# RUN: %{check}
# POINTER: error: semihosting call 0x20 reads 4 bytes at 0x0, outside memory
case POINTER
  host 0x20

# REDEFINE: %{machine} = e.yaml
# REDEFINE: %{case} = REGISTER
# RUN: %{check}
# REGISTER: error: illegal instruction: it uses x16 on a 16-register core
case REGISTER
  mv a0, x16
