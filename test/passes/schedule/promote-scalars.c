// Elements that the source updates in memory are summed in registers. That has
// no remark of its own, so the IR shows it.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - | FileCheck %s --check-prefix=IR
//     IR: affine.for %k{{.*}} iter_args({{.+}}) -> (vector<
// IR-NOT:   store
//     IR:   affine.yield

#include "Inputs/data.h"

KERNEL accumulate(int n, int taps, float *y, float *x, float *h) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: vectorized loop 'i'
  for (int i = 0; i < n; i++)
    for (int k = 0; k < taps; k++)
      y[i] += h[k] * x[i + k];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    float *y = newFloats(n), *x = newFloats(n + 21), *h = newFloats(21);
    for (int taps = 0; taps <= 21; taps += 7) {
      accumulate(n, taps, y, x, h);
      printDigest("y", y, n);
    }
  }
}
