// ARMv7's vectors flush subnormal floats to zero, so they serve only integers.
// RUN: %cross armv7 %s --flags=-O2 --flags="-O3 -fdspc-force"
// DEFINE: %{remarks} = dspc --target=armv7a-linux-gnueabihf -mfpu=neon -O2 -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | not grep "remark: vectorized"
// RUN: %{remarks} -Dfloat=int -w 2>&1 | grep "remark: vectorized"
#include <stdio.h>
#include <string.h>
enum { N = 256, K = 64 };
float x[N + K], h[K], y[N];
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = s;
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7 * 1e-41f;
  for (int i = 0; i < K; i++)
    h[i] = i % 3;
  filter(n, taps);
  unsigned sum = 0, bits;
  for (int i = 0; i < N; i++)
    memcpy(&bits, &y[i], 4), sum = sum * 31 + bits;
  printf("%08x %g\n", sum, y[0]);
}
