# Data races and buffers touched too early, each with what is nearly the same
# but right. Each case is an entry point.

# DEFINE: %{case} =
# DEFINE: %{link} = %link32 %s -Wl,-e,%{case} -o %t.elf
# DEFINE: %{run} = dspc-sim --machine=%S/Inputs/chip.yaml %t.elf
# DEFINE: %{check} = %{link} && not %{run} 2>&1 \
# DEFINE:   | FileCheck %s --check-prefix=%{case}
# DEFINE: %{passes} = %{link} && %{run}

.include "chip.inc"

.globl table
.set table, 0x80010000
.size table, 256
.globl buffer
.set buffer, 0x90000000
.size buffer, 256

.macro linger
  nops 100
  finish
.endm

store_byte:
  sb zero, 5(s0)
  wfi
load_byte:
  lb t0, 5(s0)
  wfi

# However far apart in time they are.
# REDEFINE: %{case} = WRITE_READ
# RUN: %{check}
#      WRITE_READ: error: data race on 0x80010005 (table+0x5, in external memory): core 1 writes it and core 0 reads it, with nothing to order them
# WRITE_READ-NEXT: core 1: 0x{{.*}}: sb zero, 5(s0) in store_byte (races.s:26)
# WRITE_READ-NEXT: core 0: 0x{{.*}}: lw t0, 4(s0) in WRITE_READ+{{.*}} (races.s:[[#@LINE+4]])
# RUN: %{run} --no-race-check
case WRITE_READ, store_byte
  nops 100
  lw t0, 4(s0)
  finish

# A core that ran alone for a while has not forgotten the first of two readers.
# REDEFINE: %{case} = READ_WRITE
# RUN: %{check}
# READ_WRITE: error: data race {{.*}}: core 2 reads it and core 0 writes it
case READ_WRITE, 1f, load_byte
  wfi
  nops 100
  sh zero, 4(s0)
  finish
1:
  lw t0, 4(s0)
  wake 0
  wfi

# REDEFINE: %{case} = IN_BANK
# RUN: %{check}
# IN_BANK: error: data race on 0x90100000 (buffer, in core 1's banks): core 1 writes it and core 0 writes it
case IN_BANK, 1f
  nops 100
  sw zero, (s3)
  finish
1:
  sw zero, (s3)
  wfi

# REDEFINE: %{case} = NEIGHBOURS
# RUN: %{passes}
case NEIGHBOURS, store_byte
  sb zero, 4(s0)
  sh zero, 6(s0)
  linger

# REDEFINE: %{case} = READERS
# RUN: %{passes}
case READERS, load_byte, load_byte
  lw t0, 4(s0)
  linger

# A wake-up orders what comes before it, and nothing after.
woken:
  wfi
  j load_byte

# REDEFINE: %{case} = BEFORE_WAKE
# RUN: %{passes}
case BEFORE_WAKE, woken
  sw zero, 4(s0)
  wake 1
  linger

# REDEFINE: %{case} = AFTER_WAKE
# RUN: %{check}
# AFTER_WAKE: error: data race
case AFTER_WAKE, woken
  wake 1
  sw zero, 4(s0)
  linger

# A flag orders accesses in the port layer and with atomics, but not elsewhere.
dspc_port_signal:
  sw s0, (a0)
  ret
dspc_port_await:
  lw t0, (a0)
  beqz t0, dspc_port_await
  ret
signal:
  sb zero, 5(s0)
  mv a0, s1
  jal dspc_port_signal
  wfi

# REDEFINE: %{case} = PORT_FLAG
# RUN: %{passes}
case PORT_FLAG, signal
  mv a0, s1
  jal dspc_port_await
  lw t0, 4(s0)
  finish

# REDEFINE: %{case} = PLAIN_FLAG
# RUN: %{check}
# PLAIN_FLAG: error: data race on 0x80010005
case PLAIN_FLAG, signal
1:
  lw t0, (s1)
  beqz t0, 1b
  lw t0, 4(s0)
  finish

# REDEFINE: %{case} = OTHER_FLAG
# RUN: %{check}
# OTHER_FLAG: error: data race on 0x80010005
case OTHER_FLAG, signal
  nops 100
  addi a0, s1, 4
  jal dspc_port_signal
  jal dspc_port_await
  lw t0, 4(s0)
  finish

# REDEFINE: %{case} = ATOMIC_FLAG
# RUN: %{passes}
case ATOMIC_FLAG, 2f
1:
  amoor.w t0, zero, (s1)
  beqz t0, 1b
  lw t0, 4(s0)
  finish
2:
  sb zero, 5(s0)
  amoswap.w zero, s0, (s1)
  wfi

# REDEFINE: %{case} = HALF_ATOMIC
# RUN: %{check}
# HALF_ATOMIC: error: data race on 0x80010005
case HALF_ATOMIC, store_byte
  addi t0, s0, 4
  amoadd.w zero, s0, (t0)
  linger

# The transfer is long done, but the core has not looked. The line is that of
# the port's caller.
dspc_port_dma_start:
  copy s1, s0, 63
  ret

# REDEFINE: %{case} = EARLY
# RUN: %{check}
#      EARLY: error: buffer touched before its wait: core 0 reads 0x9000003e (buffer+0x3e, in core 0's banks), but has not seen the end of its transfer 1, which writes there
# EARLY-NEXT: jal {{.*}} in EARLY+{{.*}} (races.s:[[#@LINE+3]])
# EARLY-NEXT: lb t0, 62(s1) in EARLY+{{.*}} (races.s:[[#@LINE+4]])
case EARLY
  jal dspc_port_dma_start
  nops 100
  lb t0, 62(s1)
  finish

# REDEFINE: %{case} = SOURCE_WRITTEN
# RUN: %{check}
# SOURCE_WRITTEN: error: source written before its wait: core 0 writes 0x80010000 (table, in external memory), but has not seen the end of its transfer 1, which reads there
case SOURCE_WRITTEN
  jal dspc_port_dma_start
  sw zero, (s0)
  finish

# REDEFINE: %{case} = WRONG_WAIT
# RUN: %{check}
# WRONG_WAIT: error: buffer touched before its wait: {{.*}} its transfer 2,
case WRONG_WAIT
  copy s2, s0, 64
  copy s1, s0, 256
  await 1
  lw t0, (s2)
  lw t0, (s1)
  finish

# REDEFINE: %{case} = WAITED
# RUN: %{passes}
case WAITED
  jal dspc_port_dma_start
  sb zero, 63(s1)
  lw t0, (s0)
  await 1
  lb t0, 62(s1)
  sw zero, (s0)
  finish

# The gaps between rows are not part of a transfer.
# REDEFINE: %{case} = GAPS
# RUN: %{passes}
case GAPS
  li t0, 8
  sw t0, ROWS(zero)
  sw t0, TARGET_PITCH(zero)
  copy s1, s0, 3, START_2D
  sb zero, 3(s1)
  sw zero, 12(s1)
  finish

# REDEFINE: %{case} = TWO_TRANSFERS
# RUN: %{check}
# TWO_TRANSFERS: error: data race on 0x80010000 {{.*}}: transfer 1 of core 0 reads it and transfer 1 of core 1 writes it
case TWO_TRANSFERS, 1f
  copy s1, s0, 64
  linger
1:
  copy s0, s3, 64
  wfi

# A core passes on only the transfers that it has waited for.
# REDEFINE: %{case} = UNFINISHED
# RUN: %{check}
# UNFINISHED: error: data race {{.*}}: transfer 1 of core 0 writes it and core 1 reads it
case UNFINISHED, woken
  copy s0, s1, 64
  wake 1
  linger

# REDEFINE: %{case} = FINISHED
# RUN: %{passes}
case FINISHED, woken
  copy s0, s1, 64
  await 1
  wake 1
  linger
