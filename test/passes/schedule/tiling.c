// A product is tiled, and each element still sums in the order of k.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL multiply(int l, int m, int n, float c[l][n], float a[l][m],
                float b[m][n]) {
  // CHECK: :[[@LINE+3]]:{{[0-9]+}}: remark: tiled loop 'k' by {{[0-9]+}}
  for (int i = 0; i < l; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    int l = n + 6, m = 2 * n + 1;
    void *c = newFloats(l * n), *a = newFloats(l * m), *b = newFloats(m * n);
    multiply(l, m, n, c, a, b);
    printDigest("c", c, l * n);
  }
}
