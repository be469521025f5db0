// Without -fdspc-force, a size test sends the small sizes to the original loop
// and the large ones to the specialized one.
// RUN: %same-output --each-width %s -O3
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 --emit=scheduled %s -o - | FileCheck %s --check-prefix=IR
// IR: spec.require profit %{{.+}}, "there is enough work"

#include "Inputs/data.h"

KERNEL running_sums(int n, float a[n][n]) {
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: remark: interchanged loop 'i' with loop 'j'
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      a[i][j] += a[i - 1][j];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(n * n);
    running_sums(n, a);
    printDigest("a", a, n * n);
  }
}
