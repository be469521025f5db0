// A loop whose counter is divided by a factor of its bound becomes a nest.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force --emit=imported %s -o - | FileCheck %s
// RUN: dspc -O2 -fdspc-force -fdspc-disable=split-flat-loops --emit=imported %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF

#include <stdio.h>

// CHECK-LABEL: @flat.nest(%{{.*}} attributes
// CHECK: scf.for
// CHECK-NOT: arith.{{div|rem}}si
// CHECK: scf.for
// CHECK-NOT: arith.{{div|rem}}si
// CHECK: llvm.return
// OFF-LABEL: @flat.nest(%{{.*}} attributes
// OFF: arith.{{div|rem}}si
__attribute__((noinline, weak)) int flat(float *y, const float *a, int rows,
                                         int width) {
  int at = 0, sum = 0;
  for (; at < rows * width; at++) {
    y[at % width] += a[at] * a[at / width];
    sum += at % width;
  }
  return at + sum;
}

// The last row may be short.
// CHECK-LABEL: @ragged.nest(%{{.*}} attributes
// CHECK: arith.{{div|rem}}si
void ragged(float *y, const float *a, int count, int width) {
  for (int at = 0; at < count; at++)
    y[at % width] += a[at] * a[at / width];
}

static float a[10000], y[100];

int main(void) {
  for (int i = 0; i < 10000; i++)
    a[i] = (float)(i % 13) / 3;
  const int sizes[][2] = {{90, 100}, {1, 7}, {0, 5}, {5, 0}, {-3, -4}, {-2, 3}};
  for (int call = 0; call < 6; call++) {
    int result = flat(y, a + 50, sizes[call][0], sizes[call][1]);
    printf("%d %a %a\n", result, y[2], y[99]);
  }
}
