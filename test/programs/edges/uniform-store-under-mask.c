// A store that is the same in all lanes is made only if some lane makes it.
#include <stdio.h>
enum { N = 256, K = 64 };
float x[N + K], h[K], y[N];
int muted;
__attribute__((noinline)) void filter(int n, int taps, int place) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    if (i == place) {
      s = 0;
      muted = 1;
    }
    y[i] = s;
  }
}
int main(void) {
  volatile int n = N, taps = K, place = 1000;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7;
  for (int i = 0; i < K; i++)
    h[i] = i % 3;
  filter(n, taps, place);
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += y[i] * (i + 1);
  printf("%.1f %d\n", sum, muted);
}
