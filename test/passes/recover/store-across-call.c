// A constant that is stored before a call may be folded behind it, so the callee's loops stay.
// RUN: dspc -O2 -Rpass-missed=dspc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: dspc -O2 -DGAIN=given -Rpass=dspc -c %s -o %t.o 2>&1 | grep 'remark: vectorized'

#ifndef GAIN
#define GAIN 0.3f
#endif

float gain;

__attribute__((noinline)) static void filter(int n, int taps, float *y,
                                             const float *x, const float *h) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} constants could reach the multiply-add
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = s;
  }
}

float run(int n, int taps, float *restrict y, const float *x, const float *h,
          float given) {
  gain = GAIN;
  filter(n, taps, y, x, h);
  return gain * 0.7f - 0.2f;
}
