// A loop between two pointers is counted by their distance, so its guard holds
// however high the addresses are. Each nest returns whether its guard did.
// RUN: dspc -O3 -fdspc-levels=sse2 -fdspc-force --emit=lowered %s -o - | sed 's/func internal/func/' \
// RUN:   | mlir-translate --mlir-to-llvmir -o %t.ll
// RUN: %clang -w -DASK_NESTS %s %t.ll -o %t && %t | FileCheck %s
// RUN: %same-output %s -O3 -fdspc-force -DRUN_ALL

// CHECK: guards: 1 1 1 1

#include <stdbool.h>
#include <stdio.h>

#ifndef ASK_NESTS
void below(int *restrict out, const int *first, const int *end, int rows) {
  for (int row = 0; row < rows; row++)
    for (const int *p = first; p < end; p++)
      out[row] += *p ^ row;
}

void unequal(int *restrict out, const int *first, const int *end, int rows) {
  for (int row = 0; row < rows; row++)
    for (const int *p = first; p != end; p++)
      out[row] += *p ^ row;
}

void downward(int *restrict out, const int *first, const int *end, int rows) {
  for (int row = 0; row < rows; row++)
    for (const int *p = end; p != first; p -= 2)
      out[row] += p[-1] ^ row;
}

// The inner loop walks the pointer, and the outer one moves it back.
void rewound(int *restrict out, const int *taps, const int *in, int rows) {
  for (int row = 0; row < rows; row++) {
    for (int k = 0; k < 16; k++)
      out[row] += *taps++ * in[-k];
    taps -= 16;
  }
}
#endif

#ifdef ASK_NESTS
#define NEST(name)                                                             \
  bool name(int *, const int *, const int *, int) __asm__(#name ".nest")
NEST(below);
NEST(unequal);
NEST(downward);
NEST(rewound);

int main(void) {
  int out[40] = {0}, in[64] = {0};
  printf("guards: %d %d %d %d\n", below(out, in, in + 50, 40),
         unequal(out, in, in + 50, 40), downward(out, in, in + 50, 40),
         rewound(out, in, in + 50, 40));
}
#endif

#ifdef RUN_ALL
int main(void) {
  int out[40] = {0}, in[64];
  for (int i = 0; i < 64; i++)
    in[i] = i * i;
  for (int length = 0; length <= 40; length += 2) {
    below(out, in + 5, in + length, 40);
    unequal(out, in, in + length, length);
    downward(out, in + 1, in + 1 + length, 37);
    rewound(out, in + length, in + 20, length);
    printf("%d %d %d\n", out[0], out[17], out[39]);
  }
}
#endif
