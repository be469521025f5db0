// A helper's test for an empty loop is left to the guard. A flag is not.
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force --emit=affine %s -o - | FileCheck %s

#include <stdio.h>

static void add(float *to, const float *from, int count) {
  if (count <= 0)
    return;
  for (int i = 0; i < count; i++)
    to[i] += from[i];
}

// CHECK-LABEL: @sums.nest(%{{.*}} attributes
// CHECK: spec.version
// CHECK-NOT: scf.if
// CHECK: } original {
__attribute__((noinline)) void sums(float *y, const float *x, int n, int m) {
  for (int row = 0; row < n; row++)
    add(y, x + row * m, m);
}

// CHECK-LABEL: @optional.nest(%{{.*}} attributes
// CHECK: spec.version
// CHECK: scf.if
// CHECK: } original {
__attribute__((noinline)) void optional(float *y, const float *x, int n, int m,
                                        int level) {
  for (int row = 0; row < n; row++) {
    y[row] += 1;
    if (level > 0)
      for (int i = 0; i < m; i++)
        y[i] += x[row * m + i];
  }
}

int main(void) {
  static float x[2000], y[50];
  for (int i = 0; i < 2000; i++)
    x[i] = (float)(i % 9) / 7;
  for (int m = -1; m < 40; m++) {
    sums(y, x, 45, m);
    optional(y, x, 45, m, m % 2);
    printf("%a %a\n", y[0], y[30]);
  }
}
