// Where clang unrolls a short loop and folds a product of two tables, the bits are the folded ones.
#include <stdio.h>
#include <string.h>
enum { N = 1024, K = 64 };
static const float gain[2] = {0.1f, 0.7f}, level[2] = {0.3f, 0.9f};
float x[2][N + K], h[K], y[2][N];
__attribute__((noinline)) void offset(int n, int taps) {
  for (int c = 0; c < 2; c++)
    for (int i = 0; i < n; i++) {
      float s = 0;
      for (int k = 0; k < taps; k++)
        s += h[k] * x[c][i + k];
      y[c][i] = gain[c] * level[c] + s;
    }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[0][i] = x[1][i] = i % 1000 / 77777.f;
  for (int i = 0; i < K; i++)
    h[i] = 1.f / (i + 3);
  offset(n, taps);
  unsigned sum = 0, bits;
  for (int i = 0; i < 2 * N; i++)
    memcpy(&bits, &y[i / N][i % N], 4), sum = sum * 31 + bits;
  printf("%08x\n", sum);
}
