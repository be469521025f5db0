// Advances small Markov chains through millions of matrix products of run-time size three or four.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void multiply(double *c, const double *a,
                                        const double *b, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double acc = 0.0;
      for (int k = 0; k < n; k++)
        acc += a[i * n + k] * b[k * n + j];
      c[i * n + j] = acc;
    }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 2658u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

// Nearly the identity, with rows summing to one, so long products neither blow up nor settle.
static void random_transition(double *m, int n) {
  for (int i = 0; i < n; i++) {
    double stay = 1.0;
    for (int j = 0; j < n; j++) {
      m[i * n + j] = j == i ? 0.0 : 1e-8 * (2.0 + noise());
      stay -= m[i * n + j];
    }
    m[i * n + i] = stay;
  }
}

static volatile int smallest = 3, largest = 4, step_count = 2400000;

int main(void) {
  double elapsed = 0.0;
  uint64_t sum = 1;
  for (int n = smallest; n <= largest; n++) {
    int steps = step_count;
    double *state = malloc(sizeof *state * n * n),
           *half = malloc(sizeof *half * n * n);
    double *day = malloc(sizeof *day * n * n),
           *night = malloc(sizeof *night * n * n);
    if (!state || !half || !day || !night)
      return 1;
    random_transition(state, n);
    random_transition(day, n);
    random_transition(night, n);
    double start = now();
    for (int step = 0; step < steps; step++) {
      multiply(half, state, day, n);
      multiply(state, half, night, n);
    }
    elapsed += now() - start;
    sum = checksum(sum, state, sizeof *state * n * n);
    free(state), free(half), free(day), free(night);
  }
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  return 0;
}
