// A guard takes no remainder that the nest takes only under a test.
#include <stdio.h>

enum { N = 203, K = 32 };
float x[2 * N + K], h[K], y[N];

__attribute__((noinline)) void filter(int n, int taps, int at, int period) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    if (period != 0)
      s += x[at % period + i];
    y[i] = s;
  }
}

int main(void) {
  for (int i = 0; i < 2 * N + K; i++)
    x[i] = i % 7, h[i % K] = i % 3;
  for (volatile int period = 0, n = N, taps = K; period < 9; period += 4) {
    filter(n, taps, 7 + period, period);
    unsigned sum = 0;
    for (int i = 0; i < N; i++)
      sum = sum * 31 + (unsigned)y[i];
    printf("%u\n", sum);
  }
}
