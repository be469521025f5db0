// The lanes go down the columns of b, so it is copied, transposed.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL times_transposed(int m, int n, float c[n][n], float a[n][m],
                        float b[n][m]) {
  // CHECK: :[[@LINE+4]]:{{[0-9]+}}: remark: packed 'b[j][k]' into {{[0-9]+}} bytes of stack
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        c[i][j] += a[i][k] * b[j][k];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    int m = 2 * n + 1;
    void *c = newFloats(n * n), *a = newFloats(n * m), *b = newFloats(n * m);
    times_transposed(m, n, c, a, b);
    printDigest("c", c, n * n);
  }
}
