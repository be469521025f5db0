// Blocks and channels of one array pass the guard if they share no element.
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-levels=sse2 -fdspc-profile-generate=%t.profile %s -o %t
// RUN: rm -f %t.profile && %t && dspc --print-profile=%t.profile | FileCheck %s

#include <stdio.h>

#define KERNEL(name, step)                                                     \
  __attribute__((noinline, weak)) void name(int n, int pitch, const float *x,  \
                                            float *y) {                        \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < n; j++) {                                            \
        float sum = 0;                                                         \
        for (int k = 0; k < n; k++)                                            \
          sum += x[step * (i * pitch + k)] * x[step * (k * pitch + j)];        \
        y[step * (i * pitch + j)] = sum / 64;                                  \
      }                                                                        \
  }

// CHECK-DAG: failed in 3 calls: the test that 'x' and 'y' do not overlap
KERNEL(blocks, 1)
// CHECK-DAG: failed in 2 calls: the test that 'x' and 'y' do not overlap
KERNEL(channels, 3)

static float all[40000];

static void show(void) {
  double sum = 0;
  for (int i = 0; i < 40000; i++)
    sum += all[i] * (i % 13), all[i] = (float)(i % 7) / 9;
  printf("%a\n", sum);
}

int main(void) {
  float *x = all + 500;
  // The last three each share one column.
  static const int beside[] = {40, 60, -40, -60, 340, 39, 61, -39};
  for (int i = 0; i < 8; i++)
    show(), blocks(40, 100, x, x + beside[i]);
  static const int channel[] = {1, 2, -1, 4, 3, -6};
  for (int i = 0; i < 6; i++)
    show(), channels(40, 40, x, x + channel[i]);
  show();
}
