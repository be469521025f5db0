// Threads flush to zero when their caller does. GCC's runtime would not, so it cannot be linked.
// REQUIRES: sse2
// RUN: env OMP_NUM_THREADS=2 %same-output %s -O3 -fno-strict-aliasing -fparallelize
// RUN: dspc -O3 -fno-strict-aliasing -fparallelize -c %s -o %t.o
// RUN: not gcc -fopenmp %t.o -o %t 2>&1 | FileCheck %s
// CHECK: undefined reference to `__kmpc_fork_call'

// Beside LLVM's runtime, GCC's does no harm.
// RUN: dspc -Wl,--no-as-needed -lgomp -fparallelize %t.o -o %t
// RUN: env OMP_NUM_THREADS=2 %t | grep -x '0 results were not flushed'
#include <stdio.h>
#include <xmmintrin.h>
enum { N = 1000 };
float x[N][N], y[N][N];
__attribute__((noinline)) void scale(float g) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      y[i][j] = x[i][j] * g;
}
int main(void) {
  for (int i = 0; i < N * N; i++)
    ((volatile float *)x)[i] = 1e-30f;
  scale(1.0f);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  int tiny = 0;
  for (int k = 0; k < 20; k++) {
    scale(1e-10f);
    for (int i = 0; i < N * N; i++)
      tiny += ((volatile unsigned *)y)[i] != 0;
  }
  printf("%d results were not flushed\n", tiny);
}
