// A division stays in a loop that may have no iterations.
// RUN: %same-output --each-width %s -O3 -lm
// RUN: dspc -O3 -Rpass=dspc -c %s -o %t.o 2>&1 | grep 'remark: vectorized'
#include <fenv.h>
#include <stdio.h>

enum { N = 259, TAPS = 64 };
float x[N + TAPS], h[TAPS], y[N];

__attribute__((noinline)) void filter(int n, int taps, float g) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    for (int k = 0; k < taps - TAPS; k++)
      s += 1 / g;
    y[i] = s;
  }
}

int main(void) {
  volatile int n = N, taps = TAPS;
  volatile float zero = 0;
  filter(n, taps, zero);
  printf("%d\n", !!fetestexcept(FE_DIVBYZERO));
}
