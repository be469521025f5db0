// Evaluates (A B)(C D) as three dense matrix products in textbook ijk order.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void multiply(double *c, const double *a, const double *b, int rows,
                     int inner, int cols) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      double acc = 0.0;
      for (int k = 0; k < inner; k++)
        acc += a[i * inner + k] * b[k * cols + j];
      c[i * cols + j] = acc;
    }
}

__attribute__((noinline)) void chain(double *out, const double *a,
                                     const double *b, const double *c,
                                     const double *d, double *ab, double *cd,
                                     int m, int n, int p) {
  multiply(ab, a, b, m, n, p);
  multiply(cd, c, d, p, n, m);
  multiply(out, ab, cd, m, p, m);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 2076u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static double *random_matrix(int rows, int cols) {
  double *x = malloc(sizeof *x * rows * cols);
  if (!x)
    exit(1);
  for (int i = 0; i < rows * cols; i++)
    x[i] = noise();
  return x;
}

static volatile int size_m = 550, size_n = 510, size_p = 590;

int main(void) {
  int m = size_m, n = size_n, p = size_p;
  double *a = random_matrix(m, n), *b = random_matrix(n, p),
         *ab = random_matrix(m, p);
  double *c = random_matrix(p, n), *d = random_matrix(n, m),
         *cd = random_matrix(p, m);
  double *out = random_matrix(m, m);
  double start = now();
  chain(out, a, b, c, d, ab, cd, m, n, p);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, out, sizeof *out * m * m);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(a), free(b), free(c), free(d), free(ab), free(cd), free(out);
  return 0;
}
