// No exception comes from the spare half of a register, or from the code that would set errno.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 70 };
float x[N], y[N][N], scale[N][N];

__attribute__((noinline)) void two_left_over(int n) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      float s = sqrt(x[j] - 1);
      if (i > 0)
        s -= scale[i - 1][j];
      y[i][j] = s / scale[i][j];
    }
}

__attribute__((noinline)) void two_rows(int n, int p, float *out,
                                        const float *v, float **a) {
  for (int i = n - 1; i >= 0; i--) {
    float s = v[i];
    for (int k = i; k < p; k++)
      s += a[k][i] * v[k];
    out[i] = s / x[i];
  }
}

int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    x[i] = i % 9 + 1;
  for (int i = 0; i < N * N; i++)
    scale[i / N][i % N] = i % 5 + 1;
  two_left_over(n);
  printf("%d %a\n", !!fetestexcept(FE_INVALID), y[3][N - 1]);
  float *rows[N], out[N];
  for (int i = 0; i < N; i++)
    rows[i] = scale[i];
  two_rows(n, n, out, x, rows);
  printf("%d %a\n", !!fetestexcept(FE_INVALID), out[3]);
}
