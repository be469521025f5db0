# What each core's cycles count as, in the statistics, the profile and the
# timeline. Comments give the cycle in which an instruction starts.

# RUN: %link32 %s -o %t.elf
# DEFINE: %{run} = --machine=%S/Inputs/chip.yaml %t.elf --measure=kernel
# RUN: %cycles %{run} | FileCheck %s
#      CHECK: run: 71 cycles, bus busy 30;
# CHECK-NEXT: core 0: compute 26, bus 10, dma_wait 14, barrier 21;
# CHECK-NEXT: core 1: compute 15, barrier 11, idle 45;
# CHECK-NEXT: core 2: compute 11, idle 60;
# CHECK-NEXT: measured: 55 cycles, bus busy 30;
# CHECK-NEXT: core 0: compute 10, bus 10, dma_wait 14, barrier 21;
# CHECK-NEXT: core 1: compute 4, barrier 11, idle 40;
# CHECK-NEXT: core 2: idle 55;

# RUN: dspc-sim %{run} --profile=- | FileCheck %s --check-prefix=PROFILE
#      PROFILE: 1 dspc_port_wait_for_work
#      PROFILE: whole run: 71 cycles, the bus busy in 30 (42.3%)
# PROFILE-NEXT: core compute bus dma_wait barrier idle
# PROFILE-NEXT: 0 26 36.6% 10 14.1% 14 19.7% 21 29.6% 0 0.0%
#      PROFILE: measured: 55 cycles, the bus busy in 30 (54.5%)

# RUN: dspc-sim %{run} --trace=- | FileCheck %s --check-prefix=TRACE
# TRACE: core 0 11 {{.*}} lw t0, 0(s0) t0=0x00000000 wait=10
# TRACE: core 1 52 {{.*}} ret

# A name stays text, whatever bytes it has.
# RUN: %python -c "import sys; elf = open(sys.argv[1], 'rb').read(); \
# RUN:   open(sys.argv[1], 'wb').write(elf.replace(b'table', bytes([34, 92, 255, 10, 65])))" %t.elf
# RUN: dspc-sim %{run} --timeline=%t.json
# RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=TIMELINE
#      TIMELINE: "args":{"name":"measured"}
# TIMELINE-SAME: "name":"kernel","pid":1,"tid":1,"ts":11,"dur":55,
# TIMELINE-SAME: "args":{"name":"core 0"}
# TIMELINE-SAME: "name":"compute","pid":1,"tid":2,"ts":0,"dur":11,
# TIMELINE-SAME: "name":"bus","pid":1,"tid":2,"ts":11,"dur":10,
# TIMELINE-SAME: "name":"dma_wait","pid":1,"tid":2,"ts":29,"dur":14,
# TIMELINE-SAME: "args":{"name":"core 0 DMA"}
# TIMELINE-SAME: "name":"\"\\\ufffd\nA to core 0's banks","pid":1,"tid":3,"ts":26,"dur":14,

# A run with 400000 changes of activity keeps its sums in fewer slices.
# RUN: %link32 %s -Wl,-e,long -o %t.elf
# RUN: %cycles --machine=%S/Inputs/chip.yaml %t.elf | FileCheck %s --check-prefix=LONG
# LONG: core 0: compute 600017, bus 2000000;
# RUN: dspc-sim --machine=%S/Inputs/chip.yaml %t.elf --timeline=%t.json
# RUN: %python -c "import json, sys; \
# RUN:   assert 1000 < len(json.load(sys.stdin)['traceEvents']) < 100000" < %t.json

.include "chip.inc"
.globl table
.set table, 0x80010000
.size table, 64

case _start, worker
  jal kernel                    # 10
  finish                        # 66

kernel:
  lw t0, (s0)                   # 11
  jal t3, dspc_port_dma_start   # 22
  jal t3, dspc_port_dma_wait    # 28
  jal t3, dspc_port_fork        # 43
  ret                           # 65

dspc_port_dma_start:
  copy s1, s0, 64               # 23; it moves from 32 to 40
  jr t3

dspc_port_dma_wait:
  await 1                       # 29; it polls in 30, 32, ..., 40
  jr t3                         # 42

dspc_port_fork:
  wake 1                        # 44; it lands in 51
  wfi                           # 52; sleep counts as barrier here
  jr t3                         # 64

worker:
  jal dspc_port_wait_for_work   # 10
  nops 2                        # 53
  jal dspc_port_join            # 55
  wfi                           # 65

dspc_port_wait_for_work:
  wfi                           # 11
  ret                           # 52

dspc_port_join:
  wake 0                        # 56; it lands in 63
  ret                           # 64

case long
  li t2, 200000
1:
  lw t0, (s0)
  addi t2, t2, -1
  bnez t2, 1b
  finish
