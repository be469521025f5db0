// A stencil takes several time steps in each skewed tile.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL diffuse(int steps, int m, int n, float a[m][n], float b[m][n]) {
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: skewed and tiled loop 'i' by {{[0-9]+}}
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] =
            (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) * 0.26f;
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] =
            (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) * 0.26f;
  }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    int m = n + 2, width = 2 * n + 1;
    void *a = newFloats(m * width), *b = newFloats(m * width);
    diffuse(37, m, width, a, b);
    printDigest("a", a, m * width);
    printDigest("b", b, m * width);
  }
}
