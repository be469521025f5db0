// Times the product of two matrices of order argv[1] and type T: by plain
// loops, or by the library if BLAS is defined. Prints a checksum and the
// seconds of the best call.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef T
#define T double
#endif

#ifdef BLAS
#include <cblas.h>

static void multiply(int n, T *c, const T *a, const T *b) {
  _Generic(*c, float: cblas_sgemm, double: cblas_dgemm)(
      CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c,
      n);
}
#else
__attribute__((noinline)) void multiply(int n, T *c, const T *a, const T *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
  size_t count = (size_t)n * n;
  T *a = calloc(3 * count, sizeof *a), *b = a + count, *c = b + count;
  // Small integers, whose sums are exact in any order.
  for (size_t i = 0; i < count; i++) {
    a[i] = (T)(i % 7);
    b[i] = (T)(i % 5);
  }
  multiply(n, c, a, b);
  double checksum = 0;
  for (size_t i = 0; i < count; i++)
    checksum += c[i] * (double)(i % 11);

  double best = 1e9, start = now();
  while (now() - start < 0.5) {
    double before = now();
    multiply(n, c, a, b);
    double taken = now() - before;
    best = taken < best ? taken : best;
  }
  printf("%.0f %.9f\n", checksum, best);
#ifdef BLAS
  puts(openblas_get_corename());
#endif
  free(a);
}
