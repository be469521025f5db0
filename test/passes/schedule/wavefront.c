// A sweep in place runs eight rows at once, each some steps behind the last.
// RUN: %same-output --each-width %s -O3
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -fno-caret-diagnostics -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=wavefront{{[[:space:]]}}

#include "Inputs/data.h"

KERNEL relax(int n, float a[n][n]) {
  for (int i = 1; i < n - 1; i++)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: skewed loop 'j' into a wavefront{{ }}
    for (int j = 1; j < n - 1; j++)
      a[i][j] = (a[i][j - 1] + a[i - 1][j + 1] + a[i][j + 1] + a[i + 1][j]) / 5;
}

// A row needs the far end of the one above, which no lag reaches.
KERNEL mirrored(int n, float a[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = (a[i][j - 1] + a[i - 1][n - j] + a[i][j + 1] + a[i + 1][j]) / 5;
}

// One addition is no longer than the wavefront's loads would take.
KERNEL integrate(int n, unsigned a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i][j] + a[i - 1][j] - a[i - 1][j - 1] + a[i][j - 1];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(n * n);
    relax(n, a);
    mirrored(n, a);
    printDigest("sweeps", a, n * n);
    integrate(n, a = newFloats(n * n));
    printDigest("integral", a, n * n);
  }
}
