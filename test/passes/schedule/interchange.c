// A walk down the columns turns into one along the rows.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL smooth_columns(int m, int n, float a[m][n]) {
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: remark: interchanged loop 'i' with loop 'j'
  for (int j = 0; j < n; j++)
    for (int i = 1; i < m; i++)
      a[i][j] = a[i][j] * 0.25f + a[i - 1][j] / 3;
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats((n + 4) * n);
    smooth_columns(n + 4, n, a);
    printDigest("a", a, (n + 4) * n);
  }
}
