// A helper that clang does not inline computes on its constant arguments at run time.
#include <stdio.h>
#include <string.h>
enum { N = 256, K = 64 };
float x[N + K], h[K], y[N];
#define STEP                                                                   \
  v = v * 0.5f + t;                                                            \
  v = v * v - 0.3f;                                                            \
  v = v > 1 ? 1 : v;                                                           \
  v = v < -1 ? -1 : v;
float shape(float t, float a, float b, float c) {
  float gain = a * b + c, v = t;
  STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
          STEP return gain *
      v;
}
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = shape(s, 0.3f, 0.7f, -0.2f);
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7 / 999.f;
  for (int i = 0; i < K; i++)
    h[i] = i % 3;
  filter(n, taps);
  unsigned sum = 0, bits;
  for (int i = 0; i < N; i++)
    memcpy(&bits, &y[i], 4), sum = sum * 31 + bits;
  printf("%08x %a\n", sum, y[0]);
}
