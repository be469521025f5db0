// Diffuses heat across a plate with explicit time steps, copying the field back after each sweep.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void diffuse(double *field, double *next, int nx,
                                       int ny, int steps, double rate) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++) {
        int at = y * nx + x;
        double around =
            field[at - 1] + field[at + 1] + field[at - nx] + field[at + nx];
        next[at] = field[at] + rate * (around - 4.0 * field[at]);
      }
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        field[y * nx + x] = next[y * nx + x];
  }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1688u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

enum { NX = 3100, NY = 2900, STEPS = 22 };

int main(void) {
  size_t cells = (size_t)NX * NY;
  double *field = malloc(cells * sizeof *field),
         *next = malloc(cells * sizeof *next);
  if (!field || !next)
    return 1;
  for (size_t i = 0; i < cells; i++)
    field[i] = next[i] = 300.0 + 20.0 * noise();
  double start = now();
  diffuse(field, next, NX, NY, STEPS, 0.2);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, field, cells * sizeof *field);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(field), free(next);
  return 0;
}
