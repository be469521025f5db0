// The lanes past the end of a loop take no remainder by zero.
#include <stdio.h>
enum { N = 203, K = 64 };
unsigned x[N + K], h[K], modulus[N], y[N];
__attribute__((noinline)) void convolve(int n, int taps) {
  for (int i = 0; i < n; i++) {
    unsigned s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = s % modulus[i];
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7;
  for (int i = 0; i < K; i++)
    h[i] = i % 3;
  for (int i = 0; i < N; i++)
    modulus[i] = 3 + i;
  convolve(n, taps);
  unsigned sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + y[i];
  printf("%08x\n", sum);
}
