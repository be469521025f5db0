// The statements around an inner loop get loops of their own.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL column_means(int m, int n, float *means, float a[m][n]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: distributed loop 'j' over its statements
  for (int j = 0; j < n; j++) {
    means[j] = 0;
    for (int i = 0; i < m; i++)
      means[j] += a[i][j];
    means[j] /= m;
  }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    float *means = newFloats(n);
    column_means(n + 4, n, means, newFloats((n + 4) * n));
    printDigest("means", means, n);
  }
}
