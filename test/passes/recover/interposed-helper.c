// A shared library calls the program's version of an exported helper wherever clang's build does.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -fPIC -shared -DLIBRARY %s -o libfilter.so
// RUN: %clang -O2 %s ./libfilter.so -o program && ./program > expected
// RUN: dspc -O2 -fPIC -shared -DLIBRARY -Rpass-missed=dspc %s -o libfilter.so 2>&1 | FileCheck %s
// RUN: ./program | diff expected -
// RUN: dspc -O3 -fPIC -shared -DLIBRARY -fdspc-force %s -o libfilter.so && ./program | diff expected -
// CHECK: remark: loop left to clang: it calls 'shape{{.*}}, which another library may replace

// A helper that nothing can replace is inlined.
// RUN: dspc -O2 -fPIC -fno-semantic-interposition -c -DLIBRARY -Rpass=dspc %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OWN
// OWN: remark: vectorized loop 'i'
enum { N = 256, K = 64 };
#ifdef LIBRARY
#define STEP                                                                   \
  v = v * 0.5f + t;                                                            \
  v = v * v - 0.3f;                                                            \
  v = v > 1 ? 1 : v;                                                           \
  v = v < -1 ? -1 : v;
float shape(float t) {
  float v = t;
  STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
      STEP return v;
}
void filter(float *y, const float *x, const float *h, int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = shape(s);
  }
}
#else
#include <stdio.h>
void filter(float *y, const float *x, const float *h, int n, int taps);
float shape(float t) { return t; }
float x[N + K], h[K], y[N];
int main(void) {
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7, h[i % K] = i % 3;
  filter(y, x, h, N, K);
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += y[i];
  printf("%.1f\n", sum);
}
#endif
