// Variables with large alignments keep them and their first values, thread-local ones too.
// RUN: %run mcu-rv32 | FileCheck %s
// RUN: %run rom-core | FileCheck %s
// RUN: %run exposed-rv64 | FileCheck %s
// RUN: %run quad-dsp | FileCheck %s
//      CHECK: 0 0 0 0 0 0
// CHECK-NEXT: q 0 6 0 8 3
// CHECK-NEXT: 1 0 3 0

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

_Thread_local char tag = 'q';
_Thread_local _Alignas(256) int block[5];
_Thread_local _Alignas(32) short start[3] = {4, 5, 6};
_Thread_local long long zero;
_Alignas(1024) int ring[300] = {8};
_Alignas(4096) char page[100];
const _Alignas(512) char fixed[7] = "abcdef";
char after = 3;
int cleared[9];

static unsigned misaligned(const void *p, unsigned alignment) {
  volatile uintptr_t address = (uintptr_t)p;
  return address % alignment;
}

int main(void) {
  printf("%u %u %u %u %u %u\n", misaligned(block, 256), misaligned(start, 32),
         misaligned(&zero, 8), misaligned(ring, 1024), misaligned(page, 4096),
         misaligned(fixed, 512));
  printf("%c %d %d %d %d %d\n", tag, block[4], start[2], (int)zero, ring[0],
         after);
  for (int i = 0; i < 5; i++)
    ((volatile int *)block)[i] = -1;
  *(volatile long long *)&zero = -1;
  errno = 0;
  strtol("99999999999999999999999", 0, 10);
  int sum = 0;
  for (int i = 0; i < 9; i++)
    sum += ((volatile int *)cleared)[i];
  printf("%d %d %d %d\n", errno == ERANGE, sum, *(volatile char *)&after,
         *(volatile char *)page);
}
