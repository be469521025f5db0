// Outer loops run in lanes over reversed and strided arrays, with every length
// of remainder.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

enum { Taps = 33 };

KERNEL reversed(int n, float *y, float *x, float *h) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: vectorized loop 'i', {{[0-9]+}} iterations at a time
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < Taps; k++)
      sum += h[k] * x[n - 1 - i + k];
    y[i] = sum;
  }
}

KERNEL strided(int n, float *y, float *x, float *h) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: vectorized loop 'i', {{[0-9]+}} iterations at a time
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < Taps; k++)
      sum = sum * h[k] + x[2 * i + k];
    y[2 * i] = sum;
  }
}

int main(void) {
  for (int n = 0; n < 300; n++) {
    float *y = newFloats(2 * n), *x = newFloats(2 * n + Taps),
          *h = newFloats(Taps);
    reversed(n, y, x, h);
    printDigest("reversed", y, 2 * n);
    strided(n, y, x, h);
    printDigest("strided", y, 2 * n);
  }
}
