// Outer loops run in lanes under a condition and on integers, with every length
// of remainder.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

enum { Taps = 33 };

KERNEL masked(int n, float *y, float *x, float *h) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: vectorized loop 'i', {{[0-9]+}} iterations at a time
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < Taps; k++)
      sum += h[k] * x[i + k];
    if (sum > 0)
      y[i] = sum;
  }
}

KERNEL integer(int n, unsigned *y, unsigned char *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: vectorized loop 'i', {{[0-9]+}} iterations at a time
  for (int i = 0; i < n; i++) {
    unsigned hash = i;
    for (int k = 0; k < Taps; k++)
      hash = (hash ^ hash >> 7) * 31 + x[i + k];
    y[i] = hash;
  }
}

int main(void) {
  for (int n = 0; n < 300; n++) {
    float *y = newFloats(n), *x = newFloats(n + Taps), *h = newFloats(Taps);
    masked(n, y, x, h);
    printDigest("masked", y, n);
    unsigned *hashes = newFloats(n);
    integer(n, hashes, (unsigned char *)x);
    printDigest("integer", hashes, n);
  }
}
