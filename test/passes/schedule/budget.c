// Bounds and subscripts with several large factors make each of isl's steps
// slow, so they get fewer steps. Ordinary ones do not.
// RUN: dspc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=dspc -Rpass-missed=dspc \
// RUN:   -fno-caret-diagnostics 2>&1 | FileCheck %s

float a[9000][9000], b[9000][9000];

void heavy(int n, int m) {
  // CHECK: budget.c:[[@LINE+1]]:3: remark: loop left to clang: its analysis needs more than the budget
  for (int i = 0; i < 11 * m + 101 * n; i++)
    for (int j = 0; j < 37 * i + 6; j++)
      for (int k = 0; k < 11 * m + 13 * n + 7 * i; k++)
        for (int l = 101 * i + 37 * m + 13 * j; l < 13 * n + 11 * k; l += 2) {
          a[13 * j + 11 * i + 7 * l][37 * k + 3 * l] +=
              a[13 * k + 3 * j][l] * b[101 * k + 37 * i][11 * l + 3 * i];
          b[11 * j + 13 * k + 7 * i][7 * l] += a[3 * i + 7 * l][11 * k + j];
        }
}

void light(int n, int m) {
  // CHECK: budget.c:[[@LINE+1]]:3: remark: estimated
  for (int i = 0; i < n + m; i++)
    for (int j = 0; j < i + n; j++)
      for (int k = 0; k < m; k++)
        a[i][j] += b[k][j] * b[i][k];
}

#define HEAVY(extra)                                                           \
  for (int i = 0; i < 11 * m + 101 * n; i++)                                   \
    for (int j = 0; j < 37 * i + 6; j++)                                       \
      for (int k = 0; k < 11 * m + 13 * n + 7 * i; k++)                        \
        for (int l = 101 * i + 37 * m + 13 * j; l < 13 * n + 11 * k; l += 2) { \
          a[13 * j + 11 * i + 7 * l][37 * k + 3 * l] +=                        \
              a[13 * k + 3 * j][l] * b[101 * k + 37 * i][11 * l + 3 * i];      \
          b[11 * j + 13 * k + 7 * i][7 * l] += a[3 * i + 7 * l][k] * (extra);  \
        }

// The same nest with more operands is not tried again, but a simpler one is.
void repeated(int which, int n, int m, float x, float y) {
  if (which == 0) {
    HEAVY(x)
  } else if (which == 1) {
    HEAVY(y)
  } else if (which == 2) {
    // CHECK-DAG: budget.c:[[@LINE+1]]:5: remark: loop left to clang: simpler nests of this function have run out of budget
    HEAVY(x * y)
  } else {
    // CHECK-DAG: budget.c:[[@LINE+1]]:5: remark: estimated
    for (int j = 0; j < n; j++)
      for (int i = 1; i < n; i++)
        a[i][j] += a[i - 1][j];
  }
}
