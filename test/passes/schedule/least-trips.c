// The guard asks each loop for the trip count from which the plan gains.
// RUN: dspc -O3 -march=x86-64-v3 --emit=scheduled -g %s -o - | FileCheck %s
// RUN: %same-output --each-width %s -O3

#include "Inputs/data.h"

#include <stdlib.h>

// With one step of k, a block of registers saves no load.
// CHECK-LABEL: llvm.func internal @product.nest(
// CHECK: spec.require profit %{{.+}}, "loop 'k' is long enough"
KERNEL product(int n, int m, int p, float *c, const float *a, const float *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// A wavefront never fills on short rows.
// CHECK-LABEL: llvm.func internal @sweep.nest(
// CHECK: spec.require profit %{{.+}}, "loop 'j' is long enough"
KERNEL sweep(int n, int m, float *a) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] = 0.25F * (a[i * m + j - 1] + a[i * m + j + 1] +
                              a[(i - 1) * m + j] + a[(i + 1) * m + j]);
}

// LLVM sums a long window of differences better.
// CHECK-LABEL: llvm.func internal @match.nest(
// CHECK: spec.require profit %{{.+}}, "loop 'k' is short
KERNEL match(int n, int m, int *y, const unsigned char *x,
             const unsigned char *h) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = 0; k < m; k++)
      sum += abs(x[i + k] - h[k]);
    y[i] = sum;
  }
}

// A sum of floats is slow in the original at any length.
// CHECK-LABEL: llvm.func internal @filter.nest(
// CHECK-NOT: is short
// CHECK: spec.race
KERNEL filter(int n, int m, float *y, const float *x, const float *h) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += x[i + k] * h[k];
    y[i] = sum;
  }
}

int main(void) {
  for (int n = 1; n < 300; n += 1 + n)
    for (int m = 1; m < 300; m += 1 + m) {
      float *a = newFloats(300 * 300), *b = newFloats(300 * 300),
            *c = newFloats(300 * 300);
      product(n, 40, m, c, a, b);
      sweep(n, m, a);
      filter(n, m, b, a, c);
      match(n, m, (int *)b + 300, (unsigned char *)a, (unsigned char *)c);
      printDigest("a", a, 300 * 300);
      printDigest("b", b, 600);
      printDigest("c", c, 300 * 300);
    }
}
