// Threads give the same bits, however many there are.
// RUN: env OMP_NUM_THREADS=1 %same-output %s -O3 -fparallelize
// RUN: env OMP_NUM_THREADS=2 %same-output --each-width %s -O3 -fparallelize
// RUN: env OMP_NUM_THREADS=5 %same-output %s -O3 -fparallelize -fdspc-force

// RUN: dspc -O3 -march=x86-64-v3 -fparallelize -Rpass=dspc -Rpass-missed=dspc -fno-caret-diagnostics \
// RUN:   -S %s -o %t.s 2>&1 | grep "among threads" | FileCheck %s --implicit-check-not=remark

// The program's own OpenMP still works, also around and inside our loops.
// RUN: env OMP_NUM_THREADS=3 %same-output %s -O3 -fparallelize -fopenmp

// Without the flag, or in real-time code, no runtime is needed.
// RUN: dspc -O3 -S %s -o - | not grep __kmpc
// RUN: dspc -O3 -fparallelize -fno-parallelize -S %s -o - | not grep __kmpc
// RUN: dspc -O3 -fparallelize -fdspc-realtime -S %s -o - | not grep __kmpc

#include "Inputs/data.h"

#include <errno.h>
#include <math.h>

// Each thread packs its own strips.
KERNEL multiply(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: shared loop 'j' among threads
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// Tiles of different time steps run side by side.
KERNEL relax(int steps, int n, float a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: shared loop 't' among threads
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i][j - 1] + a[i - 1][j] + a[i][j + 1] + a[i + 1][j]) / 4;
}

// Threads are all that this one gains.
KERNEL scale(int n, float *y, const float *x) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: shared loop 'i' among threads
  for (int i = 0; i < n; i++)
    y[i] += x[i] / 3;
}

KERNEL accumulate(int n, float *y) {
  for (int i = 1; i < n; i++)
    y[i] += y[i - 1] / 2;
}

KERNEL roots(int n, float *y) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: did not share loop 'i' among threads: {{.*}} errno
  for (int i = 0; i < n; i++)
    y[i] = sqrtf(y[i]) >= 0 ? y[i] : 0;
}

__attribute__((optnone, noinline)) static void run(int n) {
  void *a = newFloats(n * n), *b = newFloats(n * n), *c = newFloats(n * n);
  void *both[] = {b, c};
#pragma omp parallel for
  for (int i = 0; i < 2; i++)
    multiply(n, both[i], a, a);
  multiply(n, c, a, b);
  printDigest("multiply", c, n * n);
  relax(70, n, a);
  scale(n * n, a, b);
  accumulate(n * n, a);
  printDigest("relax", a, n * n);
  errno = 0;
  roots(n * n, b);
  printf("errno %d\n", errno);
}

int main(void) {
  FOR_EACH_SIZE(n) { run(n); }
}
