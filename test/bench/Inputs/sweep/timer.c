// usage: timer LIBRARY...
//
// For each line "KERNEL OUT IN N M P SHARE SHUFFLES" of standard input, prints
// the nanoseconds of one call in each library. Fails if their results differ.
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MaxLibraries = 4, Rounds = 9 };
static const double batchNanoseconds = 2e5;

typedef void Kernel(void *out, const void *x, const void *h, const int *on,
                    int n, int m, int p);

static uint32_t draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state >> 33;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/// Reals lie between a half and 1. Integers are too small to overflow a sum.
static void *numbers(const char *type, size_t count) {
  void *data = calloc(count, sizeof(double));
  size_t bits = strtoul(type + strcspn(type, "0123456789"), NULL, 10);
  for (size_t i = 0; i < count; i++) {
    double real = 0.5 + draw() % 1000 / 2000.0;
    if (strcmp(type, "double") == 0)
      ((double *)data)[i] = real;
    else if (bits == 0)
      ((float *)data)[i] = (float)real;
    else
      ((uint8_t *)data)[i * bits / 8] = draw() % 100;
  }
  return data;
}

static float **rowsOf(float *data, int n, int m, int shuffles) {
  float **rows = (float **)calloc(n, sizeof *rows);
  for (int i = 0; i < n; i++)
    rows[i] = data + (size_t)i * m;
  while (shuffles-- > 0) {
    float **one = &rows[draw() % n], **other = &rows[draw() % n], *kept = *one;
    *one = *other;
    *other = kept;
  }
  return rows;
}

int main(int argc, char **argv) {
  int libraries = argc - 1;
  char name[64], outType[16], inType[16];
  int n = 0, m = 0, p = 0, shuffles = 0;
  double share = 0;
  // NOLINTNEXTLINE(cert-err34-c, bugprone-unchecked-string-to-number-conversion)
  while (scanf("%63s %15s %15s %d %d %d %lf %d", name, outType, inType, &n, &m,
               &p, &share, &shuffles) == 8) {
    size_t count = 3 * ((size_t)(n + 2) * (m + 2) + (size_t)(n + m + 2) * p),
           bytes = count * sizeof(double);
    void *start = numbers(outType, count), *data = numbers(outType, count),
         *expected = numbers(outType, count), *input = numbers(inType, count),
         *h = numbers(inType, count);
    int *on = calloc(n + m, sizeof *on);
    for (int i = 0; i < n + m; i++)
      on[i] = draw() % 100000 < share * 100000;
    float **outRows = rowsOf(data, n, m, shuffles),
          **inRows = rowsOf(input, n, m, shuffles);
    void *out = strcmp(outType, "Row") == 0 ? (void *)outRows : data,
         *x = strcmp(inType, "Row") == 0 ? (void *)inRows : input;

    Kernel *kernels[MaxLibraries];
    double best[MaxLibraries];
    long calls[MaxLibraries];
    for (int at = 0; at < libraries; at++) {
      kernels[at] = (Kernel *)dlsym(dlopen(argv[at + 1], RTLD_NOW), name);
      memcpy(data, start, bytes);
      kernels[at](out, x, h, on, n, m, p);
      if (at == 0)
        memcpy(expected, data, bytes);
      if (memcmp(expected, data, bytes) != 0) {
        fprintf(stderr, "%s differs at %d, %d, %d\n", name, n, m, p);
        exit(EXIT_FAILURE);
      }
      best[at] = INFINITY;
      calls[at] = 1;
    }
    for (int round = 0; round < Rounds; round++)
      for (int at = 0; at < libraries; at++) {
        double before = now();
        for (long call = 0; call < calls[at]; call++)
          kernels[at](out, x, h, on, n, m, p);
        best[at] = fmin(best[at], (now() - before) / (double)calls[at]);
        calls[at] = 1 + (long)(batchNanoseconds / best[at]);
      }
    for (int at = 0; at < libraries; at++)
      printf("%.2f%c", best[at], at + 1 < libraries ? ' ' : '\n');

    void *all[] = {start, data, expected,        input,
                   h,     on,   (void *)outRows, (void *)inRows};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
      free(all[i]);
  }
}
