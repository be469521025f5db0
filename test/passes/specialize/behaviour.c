// Clones behave as their originals do, with debug info and under sanitizers.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O3 -g -fsanitize=address,undefined -fno-sanitize-recover=all
// RUN: %same-output %s -O2 -fexceptions

// RUN: dspc -O2 -g -c %s -o %t.o && llvm-dwarfdump --verify %t.o
// RUN: llvm-nm %t.o | FileCheck %s
// CHECK-DAG: t walk_3{{$}}
// CHECK-DAG: t ping_5{{$}}
// CHECK-DAG: t pairs_1_2_3_4_5{{$}}
// CHECK-DAG: t outer_6{{$}}
// CHECK-DAG: t outer_9{{$}}
// CHECK-DAG: t allocate_4_24{{$}}
// CHECK-DAG: t scaled_m2147483648{{$}}

// A clone that recurses with its own constants calls itself.
// RUN: dspc -O2 --emit=specialized %s -o - | FileCheck %s --check-prefix=SELF
// SELF: llvm.func internal {{.*}}@walk_3(
// SELF-NOT: llvm.func
// SELF: llvm.call @walk_3(

// Clang would inline `inner` into its only caller, so the clones hold it too.
// RUN: llvm-nm %t.o | not grep ' t inner'

// RUN: dspc -O2 -c %s -o %t.plain.o
// RUN: llvm-objcopy -O binary --only-section=.text %t.o %t.text
// RUN: llvm-objcopy -O binary --only-section=.text %t.plain.o %t.plain.text
// RUN: cmp %t.text %t.plain.text

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))
static volatile int depth = 4;

KEEP static unsigned walk(int level, int fanout) {
  static unsigned visits;
  unsigned sum = ++visits;
  for (int i = 0; level > 0 && i < fanout; i++)
    sum = sum * 31 + walk(level - 1, fanout);
  return sum;
}

KEEP static void countdown(int n) {
  if (n > 0)
    countdown(n - 1);
  printf("countdown %d\n", n);
}

KEEP static void pong(int n);
KEEP static void ping(int n) {
  if (n > 0)
    pong(n - 1);
  printf("ping %d\n", n);
}
static void pong(int n) {
  if (n > 0)
    ping(n - 1);
}

// With five registers taken the first pair goes on the stack, and `va_arg`
// looks there only if they are still taken.
struct Pair {
  long first, second;
};
KEEP static long pairs(int n, int a, int b, int c, int d, ...) {
  va_list list;
  va_start(list, d);
  long sum = a + b + c + d;
  for (int i = 0; i < n; i++) {
    struct Pair pair = va_arg(list, struct Pair);
    sum += pair.first * 100 + pair.second;
  }
  va_end(list);
  return sum;
}

#define TEN(x) x, x, x, x, x, x, x, x, x, x
static void inner(int n) {
  static int calls;
  for (int i = 0; i < n; i++)
    TEN((printf("%d ", ++calls), printf("%d ", i), printf("%d\n", n)));
}
KEEP static void outer(int n) { inner(n); }

// The attribute counts parameters that the clone does not have.
KEEP __attribute__((alloc_size(2, 3))) static char *
allocate(char first, size_t count, size_t size) {
  char *block = malloc(count * size);
  for (size_t i = 0; i < count; i++)
    block[i * size] = first++;
  return block;
}

KEEP static int scaled(int x, int factor) {
  return factor < 0 ? x * factor : x;
}

static void release(char **block) { free(*block); }

int main(void) {
  printf("%u\n", walk(depth, 3));
  printf("%u\n", walk(depth, 2));
  countdown(4);
  ping(5);
  printf("%ld\n", pairs(1, 2, 3, 4, 5, (struct Pair){depth, 7}));
  __attribute__((cleanup(release))) char *block = allocate(depth, 4, 24);
  outer(6);
  outer(9);
  printf("%d %d\n", block[72], scaled(depth - 3, -2147483647 - 1));
  return 0;
}
