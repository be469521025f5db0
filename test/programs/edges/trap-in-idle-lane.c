// The lanes past the end of a loop raise no floating-point exception.
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
enum { N = 203, K = 64 };
float x[N + K], h[K], scale[N], y[N];
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = s / scale[i];
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N; i++)
    x[i] = i % 7, h[i % K] = i % 3, scale[i] = 1 + i;
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  filter(n, taps);
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += y[i];
  printf("%.9g\n", sum);
}
