// REQUIRES: avx2
// A nest keeps a second plan for when its vector loop is too short for the
// first.
// RUN: %same-output %s -O3 -march=x86-64-v3 -fno-dspc-race
// RUN: dspc -O3 -march=x86-64-v3 --emit=scheduled %s -o - | FileCheck %s

#include <stdio.h>

// CHECK-LABEL: @channels.nest(%{{.*}} attributes
// CHECK: spec.require profit %{{.*}}, "loop 'c' is short"
// CHECK: when = "loop 'c' is short"
__attribute__((noinline)) void channels(float *y, const float *x,
                                        const float *h, int n, int m, int p) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < m; c++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * p + k] * h[c * p + k];
      y[i * m + c] = sum;
    }
}

// No other loop could fill the lanes.
// CHECK-LABEL: @filter.nest(%{{.*}} attributes
// CHECK-NOT: loop 'i' is short
__attribute__((noinline)) void filter(float *y, const float *x, const float *h,
                                      int n, int taps) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] * h[k];
    y[i] = sum;
  }
}

static float x[1 << 15], h[1 << 15], y[1 << 15];

int main(int argc, char **argv) {
  for (int i = 0; i < 1 << 15; i++)
    x[i] = (float)(i % 17) / 7, h[i] = (float)(i % 5) / 3;
  for (int m = argc; m < 40; m++) {
    channels(y, x, h, 200 + m, m, 100 - m);
    filter(x, y, h, 300 * m, argc);
    printf("%a %a\n", y[200 * m - 1], x[m]);
    for (int i = 0; i < 1 << 15; i++)
      x[i] = (float)(i % 17) / 7;
  }
}
