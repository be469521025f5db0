// A loop over the channels of a pixel is written out.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --dspc-unroll-short-loops | FileCheck %s

#include "Inputs/data.h"

// The sum keeps its order.
// CHECK-LABEL: func internal @mix_channels.nest(
//       CHECK:   affine.for
//   CHECK-NOT:     affine.for
// CHECK-COUNT-3:   arith.addf
//   CHECK-NOT:     affine.for
KERNEL mix_channels(int n, float *to, float from[][3]) {
  for (int x = 0; x < n; x++) {
    float sum = to[x];
    for (int c = 0; c < 3; c++)
      sum += from[x][c];
    to[x] = sum;
  }
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    float *to = newFloats(n);
    mix_channels(n, to, newFloats(3 * n));
    printDigest("to", to, n);
  }
}
