# Stack overflows, deadlocks and misused devices, with their near misses. Each
# case is an entry point.

# DEFINE: %{case} =
# DEFINE: %{machine} = %S/Inputs/chip.yaml
# DEFINE: %{link} = %link32 %s -Wl,-e,%{case} -o %t.elf
# DEFINE: %{run} = dspc-sim --machine=%{machine} %t.elf
# DEFINE: %{check} = %{link} && not %{run} 2>&1 \
# DEFINE:   | FileCheck %s --check-prefix=%{case}
# DEFINE: %{passes} = %{link} && %{run}

.include "chip.inc"

.globl __stack, __stack_limit
.globl __dspc_worker_stack, __dspc_worker_stack_limit, __dspc_worker_stride
.set __stack_limit, 0x90001100
.set __stack, 0x90001500
.set __dspc_worker_stack_limit, 0x90101100
.set __dspc_worker_stack, 0x90101500
.set __dspc_worker_stride, 0x100000

# REDEFINE: %{case} = OVERFLOW
# RUN: %{check}
#      OVERFLOW: error: core 0: stack overflow: sp is 0x900010f0, 16 bytes below the stack of 1024 bytes at 0x90001100
# OVERFLOW-NEXT: addi sp, sp, -16 in OVERFLOW+{{.*}} (chip-errors.s:[[#@LINE+4]])
case OVERFLOW
  li sp, __stack
  addi sp, sp, -1024
  addi sp, sp, -16
  finish

# REDEFINE: %{case} = WORKER
# RUN: %{check}
# WORKER: error: core 2: stack overflow: sp is 0x902010ff, 1 bytes below
case WORKER, park, 1f
  wfi
1:
  li sp, __dspc_worker_stack + __dspc_worker_stride
  addi sp, sp, -1025

# A large array of variable length jumps far past the end.
# REDEFINE: %{case} = ARRAY
# RUN: %{check}
# ARRAY: error: core 0: stack overflow: sp is 0x8ff01500,
case ARRAY
  li sp, __stack
  li t0, 0x100000
  sub t0, sp, t0
  mv sp, t0
  finish

# The stack may be full. The first half of `li` lies below it, and a stack of
# the program's own is not checked.
# REDEFINE: %{case} = FULL
# RUN: %{passes}
case FULL
  li sp, __stack
  addi sp, sp, -1024
  li sp, __stack
  mv sp, s0
  addi sp, sp, -2048
  li sp, __stack
  finish

dspc_port_wait_for_work:
  wfi
  ret
idle:
  jal dspc_port_wait_for_work
  finish

# REDEFINE: %{case} = DEADLOCK
# RUN: %{check}
#      DEADLOCK: error: deadlock in cycle 12: every core sleeps
# DEADLOCK-NEXT: core 0: 0x{{.*}}: wfi in DEADLOCK+{{.*}} (chip-errors.s:[[#@LINE+5]])
# DEADLOCK-NEXT: core 1: 0x{{.*}}: wfi in dspc_port_wait_for_work
# DEADLOCK-NEXT:   called from idle (chip-errors.s:[[#@LINE-8]])
# DEADLOCK-NEXT: core 2: 0x{{.*}}: wfi in park
case DEADLOCK, idle
  wfi

# REDEFINE: %{case} = HANDED_OVER
# RUN: %{passes}
case HANDED_OVER, idle
  wake 1
  wfi

# Cores that poll in the port layer are stuck too, on a flag or on a transfer
# that was never started.
dspc_port_barrier:
  lw t0, (s1)
  beqz t0, dspc_port_barrier
  ret
dspc_port_dma_wait:
  await 1
  ret

# REDEFINE: %{case} = POLLING
# RUN: %{check}
#      POLLING: error: deadlock in cycle {{[0-9]+}}: every core sleeps, or polls for a change that cannot come
# POLLING-NEXT: core 0: {{.*}} in dspc_port_barrier
# POLLING-NEXT:   called from POLLING
# POLLING-NEXT: core 1: {{.*}} in dspc_port_dma_wait
# POLLING-NEXT:   called from POLLING
# POLLING-NEXT: core 2: {{.*}} in park
case POLLING, 1f
  jal dspc_port_barrier
1:
  jal dspc_port_dma_wait

# Not while another core counts, or watches the clock.
dspc_port_delay:
  li t0, 100000
1:
  addi t0, t0, -1
  bnez t0, 1b
  li t1, 400000
2:
  rdcycle t0
  sltu t0, t0, t1
  bnez t0, 2b
  sw s1, (s1)
  j park

# REDEFINE: %{case} = PATIENT
# RUN: %{passes}
case PATIENT, dspc_port_delay
  jal dspc_port_barrier
  finish

# REDEFINE: %{case} = NO_CORE
# RUN: %{check}
# NO_CORE: error: core 0: a wake-up for core 3, but the last core is 2
case NO_CORE
  wake 3

# REDEFINE: %{case} = OUTSIDE
# RUN: %{check}
#      OUTSIDE: error: core 0: a transfer writes 65 bytes at 0x90001fc0, outside memory (external memory at
# OUTSIDE-NEXT: sw t0, -88(zero) in OUTSIDE
case OUTSIDE
  li t2, 0x90001fc0
  copy t2, s0, 65

# REDEFINE: %{case} = INSIDE
# RUN: %{passes}
case INSIDE
  li t2, 0x90001fc0
  copy t2, s0, 64
  await 1
  finish

# REDEFINE: %{case} = ROW_OUTSIDE
# RUN: %{check}
# ROW_OUTSIDE: error: core 0: row 3 of a transfer reads 4 bytes at 0x90300000, outside memory
case ROW_OUTSIDE
  li t0, 4
  sw t0, ROWS(zero)
  li t0, 0x100000
  sw t0, SOURCE_PITCH(zero)
  copy s0, s1, 4, START_2D

# REDEFINE: %{case} = ENDLESS
# RUN: %{check}
# ENDLESS: error: core 0: a transfer of 4294967295 rows of 4 bytes is larger than memory
case ENDLESS
  li t0, -1
  sw t0, ROWS(zero)
  copy s0, s1, 4, START_2D

# REDEFINE: %{case} = NARROW
# RUN: %{check}
# NARROW: error: core 0: load from 0xffffffc0, outside memory
case NARROW
  lb t0, DONE(zero)

# RUN: grep -v dma %S/Inputs/chip.yaml > %t.yaml
# REDEFINE: %{machine} = %t.yaml
# REDEFINE: %{case} = NO_DMA
# RUN: %{check}
# NO_DMA: error: core 0: a transfer starts, but the machine has no 'dma'
case NO_DMA
  copy s1, s0, 4

.macro entry name
  .globl \name
  \name:
.endm

# One core has its stack checked too, but has no devices.
# REDEFINE: %{machine} = mcu-rv32
# REDEFINE: %{case} = ONE_STACK
# RUN: %{check}
# ONE_STACK: error: stack overflow
entry ONE_STACK
  li sp, __stack
1:
  addi sp, sp, -16
  j 1b

# REDEFINE: %{case} = NO_DEVICES
# RUN: %{check}
# NO_DEVICES: error: load from 0xffffffc0, outside memory
entry NO_DEVICES
  lw t0, DONE(zero)
