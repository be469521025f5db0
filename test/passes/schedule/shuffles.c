// Accesses that are not neighbours in the lanes, and that shuffles serve.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v4 -mprefer-vector-width=512 -fdspc-force --emit=scheduled %s -o - \
// RUN:   | FileCheck %s

#include "Inputs/data.h"

// Pieces of rows are transposed, and earlier results stay in registers.
// CHECK-LABEL: llvm.func internal @filterRows.nest
//       CHECK:   affine.for {{.*}} step 8 iter_args({{.*}}) -> (vector<{{[0-9]+}}xf32>, vector<
//  CHECK-NEXT:     affine.if
//   CHECK-NOT:       memref.load
//       CHECK:       memref.prefetch
//       CHECK:       vector.load {{.*}} vector<8xf32>
//   CHECK-NOT:       {{memref.load|memref.store}}
//       CHECK:       vector.store {{.*}} vector<8xf32>
KERNEL filterRows(int n, float y[n][n], float x[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 2; j < n; j++)
      y[i][j] = x[i][j] + 0.5f * y[i][j - 1] - 0.25f * y[i][j - 2];
}

// The store to the row's other end may hit what was just read or written.
// CHECK-LABEL: llvm.func internal @filterBothEnds.nest
//   CHECK-NOT:   iter_args
//   CHECK-NOT:   vector.store
//       CHECK: } original {
KERNEL filterBothEnds(int n, float y[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) {
      y[i][j] = y[i][j - 1] / 3 + 1;
      y[i][n - j] = y[i][n - j] / 2;
    }
}

// The middle one of three neighbours is cut from the vectors of the outer two.
// CHECK-LABEL: llvm.func internal @smooth.nest
//       CHECK:   vector.shuffle {{.*}} [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
KERNEL smooth(int steps, int n, float *a, float *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = (a[i - 1] + a[i] + a[i + 1]) * 0.3f;
    for (int i = 1; i < n - 1; i++)
      a[i] = (b[i - 1] + b[i] + b[i + 1]) * 0.3f;
  }
}

// Real and imaginary parts go out in one store.
// CHECK-LABEL: llvm.func internal @rotate.nest
//       CHECK:   %[[BOTH:.+]] = vector.shuffle {{.*}} [0, {{[0-9]+}}, 1, {{[0-9]+}}, 2,
//       CHECK:   vector.store %[[BOTH]]
KERNEL rotate(int n, int taps, float *y, const float *x, const float *h) {
  for (int i = 0; i < n; i++) {
    float re = 0, im = 0;
    for (int k = 0; k < taps; k++) {
      re += x[i + k] * h[2 * k];
      im += x[i + k] * h[2 * k + 1];
    }
    y[2 * i] = re;
    y[2 * i + 1] = im;
  }
}

// A third of the elements must stay as they are.
// CHECK-LABEL: llvm.func internal @leaveGaps.nest
//   CHECK-NOT:   vector.store
//       CHECK: } original {
KERNEL leaveGaps(int n, int taps, float *y, const float *x) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k];
    y[3 * i] = sum;
    y[3 * i + 1] = -sum;
  }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *y = newFloats(3 * n * n), *x = newFloats(3 * n * n);
    filterRows(n, y, x);
    printDigest("rows", y, n * n);
    filterBothEnds(n, y);
    printDigest("ends", y, n * n);
    smooth(3, n, y, x);
    printDigest("smooth", y, n);
    rotate(n, n / 2, y, x, newFloats(n));
    printDigest("rotate", y, 2 * n);
    leaveGaps(n, n / 2, y, x);
    printDigest("gaps", y, 3 * n);
  }
}
