// No exception comes from a loop without iterations, or from the spare half of a register.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 70, TAPS = 64 };
float x[N + TAPS], h[TAPS], y[N][N], scale[N][N];

__attribute__((noinline)) void empty_loop(int n, int taps, float g) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    for (int k = 0; k < taps - TAPS; k++)
      s += 1 / g;
    y[0][i] = s;
  }
}

__attribute__((noinline)) void two_left_over(int n) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      y[i][j] = sqrtf(x[j] - 1) / scale[i][j];
}

int main(void) {
  volatile int n = N, taps = TAPS;
  volatile float zero = 0;
  for (int i = 0; i < N + TAPS; i++)
    x[i] = i % 9 + 1;
  for (int i = 0; i < N * N; i++)
    scale[i / N][i % N] = i % 5 + 1;
  empty_loop(n, taps, zero);
  printf("%d\n", !!fetestexcept(FE_DIVBYZERO));
  two_left_over(n);
  printf("%d %a\n", !!fetestexcept(FE_INVALID), y[3][N - 1]);
}
