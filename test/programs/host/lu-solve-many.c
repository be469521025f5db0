// Solves L U X = B in place by forward and back substitution, one right-hand side at a time.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void solve_column(const double *lu, int n, int ld, double *x, int inc) {
  for (int i = 1; i < n; i++) {
    double v = x[i * inc];
    for (int k = 0; k < i; k++)
      v -= lu[i * ld + k] * x[k * inc];
    x[i * inc] = v;
  }
  for (int i = n - 1; i >= 0; i--) {
    double v = x[i * inc];
    for (int k = i + 1; k < n; k++)
      v -= lu[i * ld + k] * x[k * inc];
    x[i * inc] = v / lu[i * ld + i];
  }
}

__attribute__((noinline)) void lu_solve(const double *lu, int n, int ld,
                                        double *b, int rhs_count, int ldb) {
  for (int r = 0; r < rhs_count; r++)
    solve_column(lu, n, ld, b + r, ldb);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1979u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static volatile int order = 780, right_hand_sides = 750, padding = 6;

int main(void) {
  int n = order, rhs_count = right_hand_sides, ld = n + padding,
      ldb = rhs_count + padding;
  double *lu = malloc(sizeof *lu * n * ld), *b = malloc(sizeof *b * n * ldb);
  if (!lu || !b)
    return 1;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < ld; j++)
      lu[i * ld + j] = i == j ? 2.0 + noise() : noise() / n;
    for (int j = 0; j < ldb; j++)
      b[i * ldb + j] = noise();
  }
  double start = now();
  lu_solve(lu, n, ld, b, rhs_count, ldb);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, b, sizeof *b * n * ldb);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(lu), free(b);
  return 0;
}
