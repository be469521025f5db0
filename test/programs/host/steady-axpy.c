// Adds a scaled vector to another in a streaming loop that is limited by memory bandwidth.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void axpy(size_t n, double a, const double *x,
                                    double *y) {
  for (size_t i = 0; i < n; i++)
    y[i] += a * x[i];
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 2464u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static volatile size_t vector_length = 9000001;
static volatile int pass_count = 40;
static volatile double step_size = 0.013;

int main(void) {
  size_t n = vector_length;
  int passes = pass_count;
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  if (!x || !y)
    return 1;
  for (size_t i = 0; i < n; i++) {
    x[i] = noise();
    y[i] = noise();
  }
  double start = now();
  for (int pass = 0; pass < passes; pass++)
    axpy(n, step_size, x, y);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, y, n * sizeof *y);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(x), free(y);
  return 0;
}
