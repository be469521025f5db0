// Two sweeps over one matrix take turns on a few rows, which stay in the cache.
// RUN: %same-output --each-width %s -O3
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -fno-caret-diagnostics -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="tiled loop 'row'"

#include "Inputs/data.h"

KERNEL both(int n, float a[n][n], float *p, float *q, float *r, float *s) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: tiled loop 'i' by 8
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      s[j] += r[i] * a[i][j];
      q[i] += a[i][j] * p[j];
    }
}

// The second sweep needs all that the first one gives.
KERNEL inTurn(int n, float a[n][n], float *p, float *q, float *s) {
  for (int row = 0; row < n; row++)
    for (int j = 0; j < n; j++)
      q[row] += a[row][j] * p[j];
  for (int row = 0; row < n; row++)
    for (int j = 0; j < n; j++)
      s[row] += a[row][j] * q[j];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(n * n), *p = newFloats(n), *q = newFloats(n),
         *s = newFloats(n);
    both(n, a, p, q, newFloats(n), s);
    inTurn(n, a, p, q, s);
    printDigest("q", q, n);
    printDigest("s", s, n);
  }
}
