// Rows share their inner loops although those start at different columns.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL triangle(int n, float c[n][n], float a[n][n], float b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: unrolled loop 'i' by {{[0-9]+}} and jammed its inner loops
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[k][i] * b[k][j];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *c = newFloats(n * n), *a = newFloats(n * n), *b = newFloats(n * n);
    triangle(n, c, a, b);
    printDigest("triangle", c, n * n);
  }
}
