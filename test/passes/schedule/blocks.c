// Recurrences are cut into blocks, whose largest parts have parallel loops.
// RUN: %same-output --each-width %s -O3
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -Rpass-missed=dspc -fno-caret-diagnostics -S %s -o %t.s 2> %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=DECLINED < %t

#include "Inputs/data.h"

KERNEL factorize(int n, float a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      // CHECK-DAG: :[[@LINE+2]]:{{[0-9]+}}: remark: cut the other loops where they meet loop 'k'
      // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: tiled loop 'k' by 64
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: vectorized loop 'j'
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

// The factor is stored, so the inner loop can load it and stand alone.
KERNEL eliminate(int n, float a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: cut the other loops where they meet loop 'k'
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      float factor = a[i][k] / a[k][k];
      a[i][k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
}

KERNEL solveForwards(int n, float x[n], float a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: cut the other loops where they meet loop 'i'
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++)
      x[i] -= a[i][j] * x[j];
    x[i] /= a[i][i];
  }
}

// Row and column k are parts of their own.
KERNEL shortestPaths(int n, float d[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: cut the other loops where they meet loop 'k'
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float via = d[i][k] * 0.5f + d[k][j] * 0.5f;
        d[i][j] = via < d[i][j] ? via : d[i][j];
      }
}

// A subscript that also follows a loop inside its statement gives no cut.
KERNEL foldDiagonals(int n, unsigned *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      unsigned rest = a[i + j];
      for (int k = 0; k < j; k++)
        rest -= a[i + k] * a[k + j];
      a[i + j] = rest * a[j];
    }
}

// Each sum starts with the result just before it, so no part can run early.
KERNEL solveBackwards(int n, float x[n], float a[n][n]) {
  // DECLINED-NOT: :[[@LINE+3]]:{{[0-9]+}}: remark: cut
  // DECLINED: :[[@LINE+2]]:{{[0-9]+}}: remark: loop left to clang
  // DECLINED-NOT: :[[@LINE+1]]:{{[0-9]+}}: remark: cut
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++)
      x[i] -= a[i][j] * x[j];
    x[i] /= a[i][i];
  }
}

__attribute__((optnone, noinline)) static void *newDominant(int n) {
  float *a = newFloats(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += (float)n + 1;
  return a;
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newDominant(n), *b = newDominant(n), *x = newFloats(n);
    solveForwards(n, x, a);
    printDigest("forwards", x, n);
    solveBackwards(n, x = newFloats(n), a);
    printDigest("backwards", x, n);
    factorize(n, a);
    printDigest("factorize", a, n * n);
    eliminate(n, b);
    printDigest("eliminate", b, n * n);
    foldDiagonals(n, x = newFloats(2 * n));
    printDigest("diagonals", x, 2 * n);
    shortestPaths(n, b = newFloats(n * n));
    printDigest("paths", b, n * n);
  }
}
