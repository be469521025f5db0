// A sum in a variable no longer keeps its loop whole, so that can be tiled.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "../schedule/Inputs/data.h"

KERNEL scaled_product(int m, int n, float c[n][n], float a[n][m],
                      float b[m][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 1;
      // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: tiled loop 'k' by {{[0-9]+}}
      for (int k = 0; k < m; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum / 3;
    }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    int m = 2 * n + 1;
    void *c = newFloats(n * n), *a = newFloats(n * m), *b = newFloats(m * n);
    scaled_product(m, n, c, a, b);
    printDigest("c", c, n * n);
  }
}
