// Lanes that a test switches off raise no floating-point exception, and neither do those past the
// end when a factor is infinite.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 203, K = 32 };
float x[N + K], h[K], scale[N], y[N], z[N];

#define FILTER(name, finish)                                                   \
  __attribute__((noinline)) void name(int n, int taps, float gain) {           \
    for (int i = 0; i < n; i++) {                                              \
      float s = 1;                                                             \
      for (int k = 0; k < taps; k++)                                           \
        s += h[k] * x[i + k];                                                  \
      finish;                                                                  \
      y[i] = s;                                                                \
    }                                                                          \
  }
FILTER(divide, if (scale[i] != 0) z[i] = s / scale[i])
FILTER(square, if (scale[i] < 1e10f) z[i] = scale[i] * scale[i])
FILTER(amplify, s *= gain)

static void report(const char *name) {
  printf("%s %g %g %d\n", name, y[N - 1], z[N - 1],
         fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
}

int main(void) {
  volatile int n = N, taps = K;
  volatile float gain = INFINITY;
  for (int i = 0; i < N + K; i++)
    x[i] = 1 + i % 7, h[i % K] = 1 + i % 3;
  for (int i = 0; i < N; i++)
    scale[i] = i % 5 == 0 ? 0 : i % 5 == 1 ? 1e30f : (float)i;
  feclearexcept(FE_ALL_EXCEPT);
  divide(n, taps, gain), report("divide");
  square(n, taps, gain), report("square");
  amplify(n, taps, gain), report("amplify");
}
