// A nest that takes over the counter of an earlier loop leaves that loop's
// no-wrap flags alone. Without them LLVM gathers what it could load whole.
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.ll
// REMARK: vectorized loop 'i'
// CHECK-LABEL: define {{.*}} @filter(
// CHECK-NOT: insertelement <8 x float> {{.*}}, i64 7
// CHECK: {{^}}}

void filter(int n, int taps, const float *h, const float *x, float *y) {
  int i = 0;
  for (; i + 8 <= n; i += 8) {
    float sums[8] = {0};
    for (int k = 0; k < taps; k++)
      for (int g = 0; g < 8; g++)
        sums[g] += h[k] * x[i + g + k];
    for (int g = 0; g < 8; g++)
      y[i + g] = sums[g];
  }
  for (; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += h[k] * x[i + k];
    y[i] = sum;
  }
}
