// A program's own port is analysed like any code, so its wait needs a bound.
// RUN: dspc -O2 --machine=quad-dsp %s -o %t
// RUN: not dspc-wcet --machine=quad-dsp %t --entry=task 2>&1 | FileCheck %s
// CHECK: error: this loop has no bound (at dspc_port_dma_wait
// RUN: echo 'loop dspc_port_dma_wait max 5000' > %t.txt
// RUN: %within 2.2 quad-dsp %s --entry=task --wcet-flags=--annotations=%t.txt

#include <stddef.h>
static unsigned now(void) {
  unsigned t;
  __asm__ volatile("rdcycle %0" : "=r"(t));
  return t;
}
static unsigned ready;
char src[4096], dst[4096];
__attribute__((noinline)) size_t dspc_port_dma_start(char *to, const char *from,
                                                     size_t size) {
  ready = now() + 4 * size;
  return 1;
}
__attribute__((noinline)) void dspc_port_dma_wait(size_t token) {
  while ((int)(now() - ready) < 0)
    ;
}
__attribute__((noinline)) void task(void) {
  dspc_port_dma_wait(dspc_port_dma_start(dst, src, sizeof dst));
}
int main(void) { task(); }
