// Estimates the covariance between the spectral bands (columns) of a table of pixel samples.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void covariance(const double *x, size_t samples,
                                          size_t bands, double *mean,
                                          double *cov) {
  for (size_t b = 0; b < bands; b++) {
    double total = 0.0;
    for (size_t s = 0; s < samples; s++)
      total += x[s * bands + b];
    mean[b] = total / (double)samples;
  }
  for (size_t p = 0; p < bands; p++)
    for (size_t q = 0; q <= p; q++) {
      double acc = 0.0;
      for (size_t s = 0; s < samples; s++)
        acc += (x[s * bands + p] - mean[p]) * (x[s * bands + q] - mean[q]);
      acc /= (double)(samples - 1);
      cov[p * bands + q] = acc;
      cov[q * bands + p] = acc;
    }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1106u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static volatile size_t sample_count = 2200, band_count = 430;

int main(void) {
  size_t samples = sample_count, bands = band_count;
  double *x = malloc(samples * bands * sizeof *x);
  double *mean = malloc(bands * sizeof *mean),
         *cov = calloc(bands * bands, sizeof *cov);
  if (!x || !mean || !cov)
    return 1;
  for (size_t s = 0; s < samples; s++) {
    double level = noise();
    for (size_t b = 0; b < bands; b++)
      x[s * bands + b] = 2.0 + level + 0.25 * noise();
  }
  double start = now();
  covariance(x, samples, bands, mean, cov);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, mean, bands * sizeof *mean);
  sum = checksum(sum, cov, bands * bands * sizeof *cov);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(x), free(mean), free(cov);
  return 0;
}
