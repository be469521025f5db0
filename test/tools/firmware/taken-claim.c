// While the chip is claimed, mapped loops run on core 0 and reach every piece.
// RUN: %run quad-dsp -Rpass=dspc 2> %t.remarks | FileCheck %s
// RUN: grep "partitioned 'samples'" %t.remarks
// RUN: %run octo-tile -Rpass=dspc 2> %t.remarks | FileCheck %s
// RUN: grep "partitioned 'samples'" %t.remarks
// CHECK: -12 8178, slower when taken: 1, released: 1

#include <stdio.h>

enum { N = 4096 };
static int samples[N];
extern volatile int __dspc_claimed;

static unsigned now(void) {
  unsigned cycles;
  __asm__ volatile("rdcycle %0" : "=r"(cycles));
  return cycles;
}

__attribute__((noinline)) static unsigned step(void) {
  unsigned start = now();
  for (int i = 0; i < N; i++)
    samples[i] += i - 6;
  return now() - start;
}

int main(void) {
  unsigned mapped = step();
  int is_released = !__dspc_claimed;
  __dspc_claimed = 1;
  unsigned taken = step();
  printf("%d %d, slower when taken: %d, released: %d\n", samples[0],
         samples[N - 1], taken > 2 * mapped, is_released);
}
