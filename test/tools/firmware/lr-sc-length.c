// With their NOPs, the loops of atomics keep within the 16 instructions for which
// RISC-V promises progress.
// RUN: %run slot-core-a -fno-inline | FileCheck %s
// RUN: llvm-objdump -d --no-show-raw-insn %t.elf \
// RUN:   | awk '/lr\.w/ { from = NR } /sc\.w/ { stored = 1 } stored && /bnez/ { print NR - from + 2; stored = 0 }' \
// RUN:   | sort -n | tail -1 | grep -Ex '[0-9]|1[0-6]'
// RUN: %run slot-core-a -O0 | FileCheck %s
// RUN: %run exposed-rv64 | FileCheck %s
// RUN: %run quad-a | FileCheck %s
//      CHECK: 0 7 1 1 9 0 11 -4 3 500
// CHECK-NEXT: 1 2 3 400 5

// GCC calls a library for them.
// RUN: riscv64-unknown-elf-gcc -O2 -march=rv32ima -mabi=ilp32 -DWITHOUT_LIMITS --specs=picolibc.specs -c %s -o %t.o
// RUN: dspc --machine=%S/Inputs/slot-core-a.yaml %t.o -o %t.elf
// RUN: dspc-sim --machine=%S/Inputs/slot-core-a.yaml %t.elf | FileCheck %s

// A loop that cannot is refused.
// RUN: sed 's/load: 3/load: 9/' %S/Inputs/slot-core-a.yaml > %t.yaml
// RUN: not dspc -O2 --machine=%t.yaml -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: error: {{.*}}lr-sc-length.c:[[#]]: {{.*}} promises progress only up to 16

#include <stdio.h>

#define ORDER __ATOMIC_SEQ_CST
#ifdef WITHOUT_LIMITS
#define __atomic_fetch_max __atomic_exchange_n
#define __atomic_fetch_min __atomic_exchange_n
#endif

struct {
  _Alignas(4) unsigned char before, byte;
  signed char small, between;
  unsigned short half, after;
  int word;
} s = {1, 7, 3, 3, 500, 5, 0};

int main(void) {
  unsigned char seen = 8;
  int zero = 0;
  printf("%d ",
         __atomic_compare_exchange_n(&s.byte, &seen, 9, 0, ORDER, ORDER));
  printf("%d ", seen);
  printf("%d ",
         __atomic_compare_exchange_n(&s.byte, &seen, 9, 0, ORDER, ORDER));
  printf("%d ",
         __atomic_compare_exchange_n(&s.word, &zero, 1, 0, ORDER, ORDER));
  printf("%d ", __atomic_fetch_add(&s.byte, 247, ORDER));
  printf("%d ", __atomic_exchange_n(&s.byte, 11, ORDER));
  printf("%d ", __atomic_fetch_sub(&s.byte, 9, ORDER));
  printf("%d ", __atomic_nand_fetch(&s.small, 7, ORDER));
  __atomic_fetch_max(&s.small, 3, ORDER);
  printf("%d ", s.small);
  printf("%d\n", __atomic_fetch_min(&s.half, 400, ORDER));
  printf("%d %d %d %d %d\n", s.before, s.byte, s.between, s.half, s.after);
}
