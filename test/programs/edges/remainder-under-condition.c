// A remainder is taken only where its test allows it.
#include <stdio.h>
enum { N = 256, K = 64 };
float x[N + K], h[K], y[N];
int value[N], period[N], phase[N];
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    if (period[i] != 0)
      s += value[i] % period[i];
    y[i] = s;
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7;
  for (int i = 0; i < K; i++)
    h[i] = i % 3;
  for (int i = 0; i < N; i++)
    value[i] = 3 * i, period[i] = i % 5;
  filter(n, taps);
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += y[i] * (i + 1);
  printf("%.1f\n", sum);
}
