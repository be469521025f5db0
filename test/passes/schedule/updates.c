// Statements that take the maximum of one element may do so in any order. That
// lets a table be filled along its rows.
// RUN: %same-output --each-width %s -O3
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -fno-caret-diagnostics -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='cut the'

// Sums of floats need permission.
// RUN: dspc -O3 -march=x86-64-v3 -ffast-math -Rpass=dspc -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAST

#include "Inputs/data.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

KERNEL bestSplit(int n, unsigned t[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      t[i][j] = MAX(t[i][j], t[i][j - 1] ^ 5);
      // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: cut the other loops where they meet loop 'k'
      for (int k = i; k < j; k++)
        t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j]);
    }
}

// A minimum and a maximum do not commute.
KERNEL mixed(int n, unsigned t[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      t[i][j] = MIN(t[i][j], t[i][j - 1] ^ 5);
      for (int k = i; k < j; k++)
        t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j]);
    }
}

KERNEL sums(int n, float t[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      t[i][j] += t[i][j - 1] * 0.25f;
      // FAST: :[[@LINE+1]]:{{[0-9]+}}: remark: cut the other loops where they meet loop 'k'
      for (int k = i; k < j; k++)
        t[i][j] += t[i][k] * t[k + 1][j] * 0.001f;
    }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *t = newFloats(n * n);
    bestSplit(n, t);
    printDigest("best", t, n * n);
    mixed(n, t = newFloats(n * n));
    printDigest("mixed", t, n * n);
    sums(n, t = newFloats(n * n));
    printDigest("sums", t, n * n);
  }
}
