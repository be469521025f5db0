// In a region, core 0 waits with a timeout for an atomic that core 1 sets.
// RUN: %within 1.2 %S/../../tools/firmware/Inputs/quad-a.yaml %s --entry=task
// RUN: %within 1.3 quad-dsp %s --entry=task --flags='-O2 -w'
//
// The region's own function does not run alone.
// RUN: dspc -O2 --machine=%S/../../tools/firmware/Inputs/quad-a.yaml %s -o %t
// RUN: not dspc-wcet --machine=%S/../../tools/firmware/Inputs/quad-a.yaml %t --entry=region 2>&1 | FileCheck %s
// CHECK: error: the entry may run in this region, beside other cores

#include <stdatomic.h>
#include <stddef.h>
void dspc_fork(void (*)(void *), void *, size_t);
static atomic_int ready;
volatile int sink;
static void region(void *unused) {
  unsigned core;
  __asm__("csrr %0, mhartid" : "=r"(core));
  if (core) {
    atomic_store(&ready, 1);
    return;
  }
  for (int t = 0; !atomic_load(&ready); t++)
    if (t == 100)
      return;
  for (int i = 0; i < 10000; i++)
    sink = i;
}
__attribute__((noinline)) void task(void) {
  atomic_store(&ready, 0);
  dspc_fork(region, 0, 2);
}
int main(void) { task(); }
