// The checker follows a new bound that is computed before the loops, here
// because the statements have different sizes.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -Rpass-missed=dspc -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=proved
// CHECK: remark: {{vectorized|unrolled|tiled|interchanged}}

#include "Inputs/data.h"

KERNEL fill(int n, int rows, float *a, const float *b) {
  for (int i = 0; i < rows; i++) {
    for (int j = i + 1; j < n; j++)
      a[j * 300 + i] = b[i * n + j];
    for (int j = n - 1; j >= i + 1; j--)
      a[j * 300 + i] += b[(j - 1) * n + i];
    a[i] -= b[i];
  }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(n * 300);
    fill(n, n / 2, a, newFloats(n * n));
    printDigest("a", a, n * 300);
  }
}
