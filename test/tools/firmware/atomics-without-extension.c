// One core needs no A extension for C11 atomics of any size.
// RUN: %run mcu-rv32 -w | FileCheck %s
// RUN: %run exposed-rv32e -w | FileCheck %s
// RUN: %run exposed-rv64 -w -march=rv64imfd | FileCheck %s
// RUN: %run octo-tile -w | FileCheck %s
// RUN: %run quad-a -w | FileCheck %s
//      CHECK: 1045 59
// CHECK-NEXT: 100000001 0 1 7 9

#include <stdatomic.h>
#include <stdio.h>

static atomic_uint head, tail, dropped;
static int slots[8];

static void put(int v) {
  unsigned at = atomic_load_explicit(&head, memory_order_relaxed);
  if (at - atomic_load_explicit(&tail, memory_order_acquire) == 8) {
    atomic_fetch_add(&dropped, 1);
    return;
  }
  slots[at % 8] = v;
  atomic_store_explicit(&head, at + 1, memory_order_release);
}

int main(void) {
  int sum = 0;
  for (int i = 0; i < 100; i++) {
    put(i);
    if (i % 3 == 0) {
      unsigned at = tail;
      sum += slots[at % 8], tail = at + 1;
    }
  }
  printf("%d %u\n", sum, (unsigned)dropped);

  static atomic_ullong wide = 0xffffffff;
  wide += 2;
  typedef struct {
    int parts[3];
  } Triple;
  static _Atomic Triple triple;
  Triple seen = {{1}}, wanted = {{7, 8, 9}};
  int first = atomic_compare_exchange_strong(&triple, &seen, wanted);
  int second = atomic_compare_exchange_strong(&triple, &seen, wanted);
  seen = triple;
  printf("%llx %d %d %d %d\n", wide + 0, first, second, seen.parts[0],
         seen.parts[2]);
}
