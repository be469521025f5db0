// What clang computes at run time is not folded in a nest either, and such a nest still gains.
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=scheduled %s -o - | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 -Rpass-missed=dspc -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPOSED

#include "../schedule/Inputs/data.h"

enum { Taps = 32 };

static inline float dot(const float *x, const float *h) {
  float sum = 0;
  for (int k = 0; k < Taps; k++)
    sum += x[k] * h[k];
  return sum;
}

// A version could make the step a constant.
// CHECK-LABEL: func internal @stepping.nest(
//       CHECK:   %[[STEP:.+]] = spec.fence
//       CHECK:   llvm.intr.fmuladd({{.*}}%[[STEP]],
//       CHECK:   vector<
KERNEL stepping(int n, int step, float *y, float *x, float *h) {
  for (int i = 0; i < n; i++)
    y[i] = dot(x + i * step, h) * (0.1f * step + 0.3f);
}

// Data is never a constant.
// CHECK-LABEL: func internal @plain.nest(
//   CHECK-NOT:   spec.fence {{.*}} : f32
//       CHECK:   } original {
KERNEL plain(int n, float *y, float *x, float *h) {
  for (int i = 0; i < n; i++)
    y[i] = dot(x + i, h) * 0.1f + 0.3f;
}

// Clang may inline this function, and then folds its gain. It must not grow.
static float gain;
static void settle(int n, float *y, float *x, float *h, float a) {
  // EXPOSED: :[[@LINE+2]]:3: remark: {{.*}} could reach the multiply-add in line [[@LINE+1]]
  gain = a * 0.7f - 0.2f;
  for (int i = 0; i < n; i++)
    y[i] = dot(x + i, h);
}
KERNEL settle_low(int n, float *y, float *x, float *h) {
  settle(n, y, x, h, 0.3f);
}
KERNEL settle_high(int n, float *y, float *x, float *h) {
  settle(n, y, x, h, 0.9f);
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    float *y = newFloats(n), *x = newFloats(4 * n + Taps), *h = newFloats(Taps);
    for (volatile int step = 1; step < 5; step++)
      stepping(n, step, y, x, h), printDigest("stepping", y, n);
    plain(n, y, x, h), printDigest("plain", y, n);
    settle_low(n, y, x, h), printf("%a\n", gain);
    settle_high(n, y, x, h), printf("%a\n", gain);
  }
}
