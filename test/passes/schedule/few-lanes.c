// REQUIRES: avx2
// Where the data leaves few lanes with work, blocks take turns between vectors
// and scalars. Both give the same bits.
// RUN: %same-output %s -O3 -march=x86-64-v3 -fno-dspc-race
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=scheduled %s -o - | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: times as fast as clang's loops if no iteration skips work

#include <stdio.h>

// CHECK-LABEL: @chosen.nest(%{{.*}} attributes
// CHECK: llvm.intr.ctpop
// CHECK: llvm.intr.fmuladd{{.*}} -> vector<
// CHECK: } else {
// CHECK: llvm.intr.fmuladd{{.*}} -> f32
__attribute__((noinline)) void chosen(float *y, const float *x, const int *on,
                                      int n, int taps) {
  for (int i = 0; i < n; i++)
    if (on[i]) {
      float sum = 0;
      for (int k = 0; k < taps; k++)
        sum += x[i + k] * x[k];
      y[i] = sum;
    }
}

// CHECK-LABEL: @escape.nest(%{{.*}} attributes
// CHECK: llvm.intr.ctpop
__attribute__((noinline)) void escape(int *count, const float *c, int n,
                                      int limit) {
  for (int i = 0; i < n; i++) {
    float value = 0;
    int k = 0;
    for (; k < limit && value < 2; k++)
      value = value * value + c[i];
    count[i] = k;
  }
}

// All lanes work here, so nothing is counted.
// CHECK-LABEL: @every.nest(%{{.*}} attributes
// CHECK-NOT: ctpop
// CHECK: } original {
__attribute__((noinline)) void every(float *y, const float *x, int n,
                                     int taps) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] * x[k];
    y[i] += sum;
  }
}

enum { N = 20011 };
static float x[N + 100], y[N];
static int on[N], count[N];

int main(int argc, char **argv) {
  for (int gap = 1; gap < 3000; gap *= 7) {
    for (int i = 0; i < N; i++) {
      on[i] = i % gap == 0 || i / 4000 == 3;
      x[i] = on[i] ? 0.1F : 3 + (float)(i % 5);
    }
    chosen(y, x, on, N - gap, 40 + argc);
    every(y, x, N - gap, 9 + argc);
    escape(count, x, N - gap, 100 + argc);
    double sum = 0;
    for (int i = 0; i < N; i++)
      sum += ((double)y[i] + count[i]) * (i % 13);
    printf("%a\n", sum);
  }
}
