# Transfers. Each case is an entry point, at which every core starts its own part
# in cycle 10. A `copy` there starts in 13, and may have the bus from 19.

# DEFINE: %{case} =
# DEFINE: %{edit} = s/^$//
# DEFINE: %{check} = %link32 %s -Wl,-e,%{case} -o %t.elf && \
# DEFINE:   sed '%{edit}' %S/Inputs/chip.yaml > %t.yaml && \
# DEFINE:   %cycles --machine=%t.yaml %t.elf | FileCheck %s --check-prefix=%{case}

.include "chip.inc"

# Three bursts take 4, 4 and 1 cycles, and pay no wait. The core runs on.
# REDEFINE: %{case} = BURSTS
# RUN: %{check}
#      BURSTS: run: 38 cycles, bus busy 9;
# BURSTS-NEXT: core 0: compute 38;
#      BURSTS: core 0 DMA done in: 28;
case BURSTS
  copy s1, s0, 68
  nops 13
  lw t2, DONE(zero)             # in 27
  lw t3, DONE(zero)
  expect t2, 0
  expect t3, 1
  finish

# The second transfer's setup ends in 20, while the first one moves. The third
# waits for a channel from 15 to 27, and has its setup behind the second.
# REDEFINE: %{case} = CHANNELS
# RUN: %{check}
#      CHANNELS: bus busy 24;
# CHANNELS-NEXT: core 0: compute {{[0-9]+}}, dma_wait 12;
#      CHANNELS: core 0 DMA done in: 27 35 43;
case CHANNELS
  copy s1, s0, 64
  sw t0, START(zero)
  sw t0, START(zero)
  lw t2, STARTED(zero)
  expect t2, 3
  await 3
  finish

# An empty transfer has only its setup.
# REDEFINE: %{case} = EMPTY
# RUN: %{check}
# EMPTY: bus busy 0;
# EMPTY: core 0 DMA done in: 19;
case EMPTY
  copy zero, zero, 0
  await 1
  finish

# A core and its engine take turns: a burst from 19, the load from 23, and the
# second burst from 33.
# REDEFINE: %{case} = SHARED
# RUN: %{check}
#      SHARED: bus busy 18;
# SHARED-NEXT: core 0: compute {{[0-9]+}}, bus 13;
#      SHARED: core 0 DMA done in: 37;
case SHARED
  copy s1, s0, 64
  nops 6
  lw t0, 64(s0)                 # asks in 20
  await 1
  finish

# So do two engines, burst by burst. That of a sleeping core goes on.
# REDEFINE: %{case} = ENGINES
# RUN: %{check}
#      ENGINES: core 0 DMA done in: 31;
# ENGINES-NEXT: core 1 DMA done in: 35;
case ENGINES, 1f
  copy s1, s0, 64
  nops 30
  finish
1:
  copy s3, s0, 64
  wfi

# Bursts land in 23 and 27, and take their bank for that cycle.
# REDEFINE: %{case} = BANK
# RUN: %{check}
# BANK: core 0: compute 35, bus 2;
# BANK: core 0 DMA done in: 27;
case BANK
  copy s1, s0, 64
  .rept 16
  lw t0, 64(s1)
  .endr
  finish

# REDEFINE: %{case} = OTHER_BANK
# RUN: %{check}
# OTHER_BANK: core 0: compute 35;
case OTHER_BANK
  copy s1, s0, 64
  .rept 16
  lw t0, 64(s2)
  .endr
  finish

# They also take the bank that they read, whoever's it is.
# REDEFINE: %{case} = SOURCE_BANK
# RUN: %{check}
# SOURCE_BANK: core 1: compute 31, bus 2,
case SOURCE_BANK, 1f
  copy s1, s3, 64
  nops 30
  finish
1:
  .rept 20
  lw t0, (s3)
  .endr
  wfi

# Each row has a burst of its own, so the load gets the bus after 16 bytes, in
# 30. Rows are read backwards, and the gaps between them stay.
# REDEFINE: %{case} = RECTANGLE
# RUN: %{check}
#      RECTANGLE: core 0: compute {{[0-9]+}}, bus 11;
#      RECTANGLE: core 0 DMA done in: 44;
case RECTANGLE
  sw s1, 40(s2)
  sw s3, 12(s2)
  li t0, 3
  sw t0, ROWS(zero)
  li t0, -20
  sw t0, SOURCE_PITCH(zero)
  li t0, 32
  sw t0, TARGET_PITCH(zero)
  addi t2, s2, 40
  copy s1, t2, 16, START_2D     # starts in 22
  nops 6
  lw t0, (s0)                   # asks in 29
  await 1
  lw t2, (s1)
  expect t2, 0x90000000
  lw t2, 76(s1)
  expect t2, 0x90100000
  lw t2, 48(s1)
  expect t2, 0
  finish

# At 2.67 bytes a cycle a burst takes 11.985 cycles, so 67 take 803, not 804.
# REDEFINE: %{edit} = s/cycle: 8/cycle: 2.67/
# REDEFINE: %{case} = FRACTIONS
# RUN: %{check}
# FRACTIONS: bus busy 803;
# FRACTIONS: core 0 DMA done in: 823;
case FRACTIONS
  li t2, 67 * 16
  sw s0, SOURCE(zero)
  sw s1, TARGET(zero)
  add t2, t2, t2
  sw t2, START(zero)            # in 14
  await 1
  finish

# However fast the bus is, a bank takes one burst a cycle.
# REDEFINE: %{edit} = s/cycle: 8/cycle: 1000/
# REDEFINE: %{case} = FAST
# RUN: %{check}
# FAST: core 0 DMA done in: 27;
case FAST
  copy s1, s0, 256
  await 1
  finish

# One core is enough. A miss in its cache needs the bus, from 23; a hit does not.
# REDEFINE: %{edit} = s/cores: 3/dcache: {size: 1K, ways: 1, line: 16}/;s/ima/ima_zicsr/
# REDEFINE: %{case} = CACHED
# RUN: %{check}
#      CACHED: bus busy 26;
# CACHED-NEXT: core 0: compute {{[0-9]+}}, bus 17;
# CACHED-NEXT: core 0 DMA done in: 45;
case CACHED
  copy s1, s0, 96
  nops 6
  lw t0, 128(s0)                # asks in 20, for 14 cycles
  lw t0, 132(s0)
  await 1
  finish
