// A sum that a pragma lets clang reorder stays clang's.
// RUN: %same-output --each-width %s -O2 -fopenmp-simd
// RUN: %same-output --each-width %s -O3 -fopenmp-simd -fdspc-force
// RUN: dspc -O2 -fopenmp-simd -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='remark: vectorized'
// CHECK: remark: loop left to clang: a pragma lets clang reorder the sum in line

// Without the flag the pragma means nothing.
// RUN: dspc -O2 -Rpass=dspc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=IGNORED
// IGNORED: remark: vectorized loop 'i'
#include <stdio.h>
#include <string.h>
enum { N = 256, K = 64 };
float x[N + K], h[K], y[N];
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
#pragma omp simd reduction(+ : s)
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = s;
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7 / 3.f;
  for (int i = 0; i < K; i++)
    h[i] = 1.f / (i + 1);
  filter(n, taps);
  unsigned sum = 0, bits;
  for (int i = 0; i < N; i++)
    memcpy(&bits, &y[i], 4), sum = sum * 31 + bits;
  printf("%08x\n", sum);
}
