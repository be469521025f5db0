// Inputs, a clock and a checksum for the kernels of this folder.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) void

/// Declares `name` as `count` values from -`scale` to `scale`.
#define RANDOM(type, name, count, scale)                                       \
  typeof(type) *const name = malloc((count) * sizeof(type));                   \
  for (size_t at = 0; at < (size_t)(count); at++)                              \
  (name)[at] = (type)(nextRandom() * (scale))

/// Runs `call`, and reports its time and the `bytes` that it leaves at `result`.
#define MEASURE(call, result, bytes)                                           \
  double start = now();                                                        \
  call;                                                                        \
  fprintf(stderr, "seconds %f\n", now() - start);                              \
  printChecksum(result, bytes)

static inline double nextRandom(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return (state >> 8) / 8388608.0 - 1;
}

/// Keeps a size from being a constant.
static inline int unknown(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline void printChecksum(const void *data, size_t bytes) {
  uint32_t sum = 0;
  for (size_t i = 0; i < bytes; i++)
    sum = sum * 16777619 ^ ((const uint8_t *)data)[i];
  printf("%08x\n", sum);
}
