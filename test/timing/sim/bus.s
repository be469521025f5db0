# The bus, the banks and wake-ups. Each case is an entry point, at which every
# core starts its own part in cycle 10. `finish` takes 5 cycles.

# DEFINE: %{case} =
# DEFINE: %{flags} = --machine=%S/Inputs/chip.yaml
# DEFINE: %{check} = %link32 %s -Wl,-e,%{case} -o %t.elf && \
# DEFINE:   %cycles %{flags} %t.elf | FileCheck %s --check-prefix=%{case}

.include "chip.inc"

load_twice:
  lw t0, (s0)
load:
  lw t0, (s0)
  wfi

# Three cores ask in cycle 10, and hold the bus from 10, 20 and 30.
# REDEFINE: %{case} = TOGETHER
# RUN: %{check}
#      TOGETHER: run: 66 cycles, bus busy 30;
# TOGETHER-NEXT: core 0: compute 56, bus 10;
# TOGETHER-NEXT: core 1: compute 12, bus 20, idle 34;
# TOGETHER-NEXT: core 2: compute 12, bus 30, idle 24;
case TOGETHER, load, load
  lw t0, (s0)
  nops 40
  finish

# After core 1 it is the turn of core 2, from 20, although core 0 asked first.
# REDEFINE: %{case} = ROTATION
# RUN: %{check}
#      ROTATION: run: 46 cycles, bus busy 30;
# ROTATION-NEXT: core 0: compute 17, bus 29;
# ROTATION-NEXT: core 1: compute 12, bus 10,
# ROTATION-NEXT: core 2: compute 14, bus 18,
case ROTATION, load, 1f
  nop
  lw t0, (s0)                   # asks in 11, holds from 30
  finish
1:
  nops 2
  lw t0, (s0)                   # asks in 12
  wfi

# Two cores take turns. The run ends in the middle of the fourth access.
# REDEFINE: %{case} = TURNS
# RUN: %{check}
#      TURNS: run: 46 cycles, bus busy 36;
# TURNS-NEXT: core 0: compute 17, bus 29;
# TURNS-NEXT: core 1: compute 11, bus 35;
case TURNS, load_twice
  lw t0, (s0)                   # holds from 10
  lw t0, (s0)                   # asks in 21, holds from 30
  finish

load_remote:
  lw t0, (s1)
  wfi

# A remote access shares the bus with an external one: it holds it from 20.
# REDEFINE: %{case} = REMOTE
# RUN: %{check}
#      REMOTE: run: 36 cycles, bus busy 16;
# REMOTE-NEXT: core 0: compute 26, bus 10;
# REMOTE-NEXT: core 1: compute 12, bus 16,
case REMOTE, load_remote
  lw t0, (s0)
  nops 10
  finish

# Alone, it takes the bank in cycle 16, and the owner waits for a cycle.
# REDEFINE: %{case} = CONFLICT
# RUN: %{check}
#      CONFLICT: run: 23 cycles, bus busy 6;
# CONFLICT-NEXT: core 0: compute 22, bus 1;
# CONFLICT-NEXT: core 1: compute 12, bus 6,
case CONFLICT, load_remote
  nops 6
  lw t0, 64(s1)
  finish

# The cycles before and after are free, and so is the other bank.
# REDEFINE: %{case} = MISS
# RUN: %{check}
# MISS: core 0: compute 23;
case MISS, load_remote
  nops 5
  lw t0, 64(s1)
  lw t0, 64(s2)
  lw t0, 64(s1)
  finish

# A wake-up holds the bus from 11 and lands in 17. Core 1 goes on in 18, and
# ends the run.
# REDEFINE: %{case} = WAKE_UP
# RUN: %{check}
#      WAKE_UP: run: 23 cycles, bus busy 6;
# WAKE_UP-NEXT: core 0: compute 13, bus 6, idle 4;
# WAKE_UP-NEXT: core 1: compute 16, idle 7;
case WAKE_UP, 1f
  wake 1
  wfi
1:
  wfi
  finish

# One that comes first is kept, but two count as one.
# REDEFINE: %{case} = LATCH
# RUN: %{check}
#      LATCH: run: 57 cycles, bus busy 12;
# LATCH-NEXT: core 0: compute 45, bus 12;
# LATCH-NEXT: core 1: compute 32, idle 25;
case LATCH, 1f
  wake 1
  wake 1
  nops 26
  finish
1:
  nops 20
  wfi
  wfi
  unimp

# No increment is lost, with `amoadd` or with `sc`.
# REDEFINE: %{case} = ATOMICS
# RUN: %{check}
# ATOMICS: run:
case ATOMICS, 1f, 1f
  jal count
2:
  lr.w t0, (s1)
  li t1, 120
  bne t0, t1, 2b
  finish
1:
  jal count
  wfi
count:
  li t2, 20
1:
  lr.w t0, (s1)
  addi t0, t0, 1
  sc.w t0, t0, (s1)
  bnez t0, 1b
  li t0, 1
  amoadd.w zero, t0, (s1)
  addi t2, t2, -1
  bnez t2, 1b
  ret

# A remote store takes effect when it lands, in cycle 16.
# REDEFINE: %{flags} = --machine=%S/Inputs/chip.yaml --no-race-check
# REDEFINE: %{case} = EFFECT
# RUN: %{check}
# EFFECT: core 0: compute 26, bus 1;
case EFFECT, 1f
  nops 5
  lw t2, (s1)
  lw t3, (s1)
  expect t2, 0
  expect t3, 0x90000000
  finish
1:
  sw s1, (s1)
  wfi

# Without banks there is still a bus, on which a wake-up takes no time.
# RUN: grep -v 'local\|dma' %S/Inputs/chip.yaml > %t.yaml
# REDEFINE: %{flags} = --machine=%t.yaml
# REDEFINE: %{case} = BANKLESS
# RUN: %{check}
#      BANKLESS: run: 36 cycles, bus busy 20;
# BANKLESS-NEXT: core 0: compute 14, bus 18, idle 4;
# BANKLESS-NEXT: core 1: compute 12, bus 20, idle 4;
# BANKLESS-NEXT: core 2: compute 16, idle 20;
case BANKLESS, load, 1f
  lw t0, (s0)
  wake 2                        # asks in 22, behind core 1 until 30
  wfi
1:
  wfi
  finish
