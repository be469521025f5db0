# The trace, the profile, the statistics and the cycle limit.

# RUN: %link32 %s -o %t.elf
# RUN: dspc-sim --machine=mcu-rv32 %t.elf --trace=%t.trace --profile=%t.profile \
# RUN:   --stats=%t.json --measure=square
# RUN: cat %t.trace %t.profile %t.json | FileCheck %s

# RUN: dspc-sim --machine=mcu-rv32 %t.elf --max-cycles=26
# RUN: not dspc-sim --machine=mcu-rv32 %t.elf --max-cycles=8 --stats=- 2>%t.err \
# RUN:   | FileCheck %s --check-prefix=STOPPED
# RUN: FileCheck %s --check-prefix=LIMIT < %t.err
#    STOPPED: "cycles": 8,
#      LIMIT: error: the limit of 8 cycles is reached
# LIMIT-NEXT: ret in square+0x8

.include "host.inc"
_start:
  li a0, 3
  jal square
  jal square
  finish

square:
  mul a0, a0, a0
  addi a0, a0, 1
  ret

#      CHECK: _start (reports.s:18):
# CHECK-NEXT: 0 80000000 li a0, 3 a0=0x00000003
# CHECK-NEXT: 1 80000004 jal 0x80000024 ra=0x80000008 penalty=2
# CHECK-NEXT: square (reports.s:24):
# CHECK-NEXT: 4 80000024 mul a0, a0, a0 a0=0x00000009
# CHECK-NEXT: 5 80000028 addi a0, a0, 1 a0=0x0000000a stall=2
# CHECK-NEXT: 8 8000002c ret penalty=2
#      CHECK: 25 8000001c ebreak

# CHECK-NEXT: cycles share instructions nops stalls waits penalties calls function
# CHECK-NEXT:     14 53.8%            6    0      4     0         4     2 square
# CHECK-NEXT:     12 46.2%            8    0      0     0         4     1 _start

# CHECK-NEXT: {
# CHECK-NEXT:   "cycles": 26,
# CHECK-NEXT:   "instructions": 14,
# CHECK-NEXT:   "nops": 0,
# CHECK-NEXT:   "stall_cycles": 4,
# CHECK-NEXT:   "wait_cycles": 0,
# CHECK-NEXT:   "penalty_cycles": 8,
# CHECK-NEXT:   "hazards": 0,
# CHECK-NEXT:   "exit_status": 0,
# CHECK-NEXT:   "measure": {
# CHECK-NEXT:     "calls": 2,
# CHECK-NEXT:     "max_cycles": 7,
# CHECK-NEXT:     "cycles": 14,
# CHECK-NEXT:     "instructions": 6,
