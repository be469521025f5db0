// The local arrays of a copy last no longer than its nest, and are not large.
// RUN: dspc -O2 -DLENGTH=4096 -Rpass=dspc -S -emit-llvm %s -o - 2> %t | FileCheck %s
// RUN: grep 'remark: vectorized' %t
// CHECK-LABEL: define {{.*}} @mirror_rows(
//   CHECK-NOT:   alloca [4096 x float]
//       CHECK:   call {{.*}} @mirror_rows.nest(
// CHECK-LABEL: define internal {{.*}} @mirror_rows.nest(
//       CHECK:   alloca [4096 x float]

// RUN: dspc -O2 -DLENGTH=100000 -Rpass-missed=dspc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: remark: loop left to clang: its local arrays take more than 32 KiB

void mirror(float *out, const float *in, const float *h, int n, int taps) {
  float line[LENGTH];
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += h[k] * in[i + k];
    line[i] = sum;
  }
  for (int i = 0; i < n; i++)
    out[i] = line[n - 1 - i];
}

// Clang keeps the call, since this function recurses.
void mirror_rows(float *y, const float *x, const float *h, int n, int taps) {
  if (taps > 1)
    mirror_rows(y, x, h, n, taps / 2);
  for (int r = 0; r < n; r++)
    mirror(y + r * n, x + r * n, h, n, taps);
}
