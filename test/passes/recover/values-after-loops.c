// Counters, pointers and sums have clang's values after a specialized nest,
// also where a loop is empty or a do loop's bound is not positive.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - | FileCheck %s

#include <stdio.h>

static int in[64], out[64];

// The test runs once more than the body, and so does its decrement.
// CHECK-LABEL: func internal @count_down.nest
//       CHECK:   spec.version
__attribute__((noinline)) void count_down(unsigned n, int *to, int *from) {
  while (n--)
    *to++ = *from-- * 3;
  printf("%u %td %td\n", n, to - out, from - in);
}

// The counter passes its bound by up to a step.
// CHECK-LABEL: func internal @overshoot.nest
//       CHECK:   spec.version
__attribute__((noinline)) void overshoot(int n) {
  int i;
  for (i = 1; i < n; i += 3)
    out[i] += in[i];
  printf("%d\n", i);
}

// A temporary keeps the value of the last iteration.
// CHECK-LABEL: func internal @last_temporary.nest
//       CHECK:   spec.version
__attribute__((noinline)) void last_temporary(int n) {
  int i = 0, sum = 0, last;
  do {
    last = in[i] - out[i];
    sum += last;
  } while (++i < n);
  printf("%d %d %d\n", i, sum, last);
}

int main(void) {
  for (int i = 0; i < 64; i++)
    in[i] = i * i % 23 + 1;
  for (int n = -1; n < 40; n++) {
    count_down(n < 0 ? 0 : n, out, in + 50);
    overshoot(n);
    last_temporary(n);
  }
}
