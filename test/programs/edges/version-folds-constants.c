// A version for one step rounds what it computes from the step as clang does.
#include <stdio.h>
#include <string.h>
enum { N = 1024, K = 32 };
float x[8 * N], h[K], y[N];
__attribute__((noinline)) void filter(int n, int taps, int step) {
  for (int i = 0; i < n; i += step) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i / step] = s * (0.4f - 0.1f * step);
  }
}
int main(int argc, char **argv) {
  volatile int n = N, taps = K;
  for (int i = 0; i < 8 * N; i++)
    x[i] = i % 7, h[i % K] = i % 5;
  filter(n, taps, argc < 9 ? 3 : 600);
  unsigned sum = 0, bits;
  for (int i = 0; i < N; i++)
    memcpy(&bits, &y[i], 4), sum = sum * 31 + bits;
  printf("%08x %a\n", sum, y[0]);
}
