// A loop polls a volatile flag that the function has set and a transfer clears.
// RUN: dspc -O2 --machine=quad-dsp %s -o %t
// RUN: not dspc-wcet --machine=quad-dsp %t --entry=task 2>&1 | FileCheck %s
//      CHECK: error: this transfer may still be in flight at the entry
// CHECK-NEXT: add to the annotation file: pending BYTES
//
// RUN: echo 'pending 2004' > %t.txt
// RUN: dspc-wcet --machine=quad-dsp %t --entry=task --annotations=%t.txt > %t.out
// RUN: dspc-sim --machine=quad-dsp %t --measure=task --no-race-check 2>> %t.out
// RUN: FileCheck %s --check-prefix=BOUND < %t.out
// BOUND: task takes at most 3{{....}} cycles
// BOUND: max_cycles 2{{....$}}

#include <stddef.h>
size_t dspc_port_dma_start(char *to, const char *from, size_t size);
void dspc_port_dma_wait(size_t);
volatile int busy, sink;
int request;
int zero;
__attribute__((noinline)) void task(void) {
  if (!request)
    return;
  busy = 1;
  _Pragma("loopbound min 0 max 1000")
  while (busy)
    ;
  for (int i = 0; i < 10000; i++)
    sink = i;
}
char a[2000], b[2000];
int main(void) {
  request = 1;
  dspc_port_dma_start(b, a, sizeof a);
  size_t t = dspc_port_dma_start((char *)&busy, (char *)&zero, 4);
  task();
  dspc_port_dma_wait(t);
}
