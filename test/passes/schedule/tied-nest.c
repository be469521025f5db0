// A sum ties the loops after it to the outer loop. The inner nest is then
// optimized on its own.
// RUN: %same-output --each-width %s -O3
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s

#include "Inputs/data.h"

KERNEL orthogonalize(int n, float a[n][n]) {
  for (int k = 0; k < n; k++) {
    float norm = 1;
    for (int i = 0; i < n; i++)
      norm += a[k][i] * a[k][i];
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: {{vectorized|unrolled}} loop 'j'
    for (int j = k + 1; j < n; j++) {
      float dot = 0;
      for (int i = 0; i < n; i++)
        dot += a[k][i] * a[j][i];
      for (int i = 0; i < n; i++)
        a[j][i] -= dot / norm * a[k][i];
    }
  }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(n * n);
    orthogonalize(n, a);
    printDigest("a", a, n * n);
  }
}
