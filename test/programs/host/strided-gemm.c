// Computes C = alpha A B + beta C on padded column-major matrices through a BLAS-style strided dot.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static float dot(int n, const float *x, int incx, const float *y, int incy) {
  float acc = 0.0f;
  for (int i = 0, ix = 0, iy = 0; i < n; i++, ix += incx, iy += incy)
    acc += x[ix] * y[iy];
  return acc;
}

__attribute__((noinline)) void gemm(int m, int n, int k, float alpha,
                                    const float *a, int inca, int lda,
                                    const float *b, int incb, int ldb,
                                    float beta, float *c, int incc, int ldc) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) {
      float t = alpha * dot(k, a + i * inca, lda, b + j * ldb, incb);
      float *cij = c + i * incc + j * ldc;
      *cij = beta == 0.0f ? t : t + beta * *cij;
    }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 2755u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static float *random_matrix(int ld, int cols) {
  float *x = malloc(sizeof *x * ld * cols);
  if (!x)
    exit(1);
  for (int i = 0; i < ld * cols; i++)
    x[i] = (float)noise();
  return x;
}

static volatile int size_m = 700, size_n = 620, size_k = 660, padding = 12,
                    increment = 1;
static volatile float scale_product = 0.75f, scale_previous = 0.5f;

int main(void) {
  int m = size_m, n = size_n, k = size_k, inc = increment;
  int lda = m + padding, ldb = k + padding, ldc = m + padding;
  float *a = random_matrix(lda, k), *b = random_matrix(ldb, n),
        *c = random_matrix(ldc, n);
  double start = now();
  for (int pass = 0; pass < 2; pass++)
    gemm(m, n, k, scale_product, a, inc, lda, b, inc, ldb, scale_previous, c,
         inc, ldc);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, c, sizeof *c * ldc * n);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(a), free(b), free(c);
  return 0;
}
