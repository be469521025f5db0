// Streams audio through a block FIR filter that keeps its history in a state buffer.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  size_t tap_count;
  const float *taps;
  float *history;
} Fir;

__attribute__((noinline)) void fir_process(Fir *f, const float *in, float *out,
                                           size_t count) {
  size_t keep = f->tap_count - 1;
  memcpy(f->history + keep, in, count * sizeof *in);
  for (size_t n = 0; n < count; n++) {
    const float *newest = f->history + keep + n;
    float acc = 0.0f;
    for (size_t k = 0; k < f->tap_count; k++)
      acc += f->taps[k] * *(newest - k);
    *out++ = acc;
  }
  memmove(f->history, f->history + count, keep * sizeof *in);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1009u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static float *random_signal(size_t n, double amplitude) {
  float *v = malloc(n * sizeof *v);
  if (!v)
    exit(1);
  for (size_t i = 0; i < n; i++)
    v[i] = (float)(amplitude * noise());
  return v;
}

static volatile size_t filter_length = 127, block_length = 480,
                       block_count = 12000;

int main(void) {
  size_t length = filter_length, block = block_length,
         total = block * block_count;
  float *taps = random_signal(length, 0.1);
  float *in = random_signal(total, 1.0), *out = random_signal(total, 1.0);
  Fir fir = {length, taps, calloc(length - 1 + block, sizeof(float))};
  if (!fir.history)
    return 1;
  double start = now();
  for (size_t at = 0; at < total; at += block)
    fir_process(&fir, in + at, out + at, block);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, out, total * sizeof *out);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(taps), free(in), free(out), free(fir.history);
  return 0;
}
