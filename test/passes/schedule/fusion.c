// Two sweeps become one, although the second reads a row that lags behind.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL two_sweeps(int n, float a[n][n], float b[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] += a[i][j] * 3;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: fused loop 'k' with an earlier loop
  for (int k = 1; k < n; k++)
    for (int l = 0; l < n; l++)
      a[k][l] = b[k][l] - b[k - 1][l];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(n * n), *b = newFloats(n * n);
    two_sweeps(n, a, b);
    printDigest("a", a, n * n);
    printDigest("b", b, n * n);
  }
}
