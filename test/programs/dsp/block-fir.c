/* Block FIR filter that keeps its history in front of the block and saves it for the next call. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define TAPS 48
#define BLOCK 8192

float coeffs[TAPS], samples[TAPS - 1 + BLOCK], filtered[BLOCK];

static void fir_block(float *py, float *line, const float *h, int taps,
                      int count) {
  const float *newest = line + taps - 1;
  int n, k;

  for (n = 0; n < count; n++) {
    const float *px = ++newest;
    const float *ph = h;
    float acc = 0.0f;

    for (k = 0; k < taps; k++)
      acc += *ph++ * *--px;
    *py++ = acc;
  }
  newest -= taps - 1;
  for (k = 1; k < taps; k++)
    *line++ = *newest++;
}

__attribute__((noinline)) void kernel(void) {
  fir_block(filtered, samples, coeffs, TAPS, BLOCK);
}

static uint32_t seed = 16725u;

static uint32_t next_random(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}

static float random_float(void) {
  return (float)((int32_t)next_random() - 32768) / 32768.0f;
}

static uint32_t hash_floats(uint32_t hash, const float *p, int count) {
  while (count--) {
    uint32_t bits;
    memcpy(&bits, p++, sizeof bits);
    hash = (hash ^ bits) * 16777619u;
    hash ^= hash >> 15;
  }
  return hash;
}

int main(void) {
  uint32_t hash = 2166136261u;

  for (int i = 0; i < TAPS; i++)
    coeffs[i] = random_float() * 0.125f;
  for (int i = 0; i < TAPS - 1 + BLOCK; i++)
    samples[i] = random_float();
  kernel();
  hash = hash_floats(hash, filtered, BLOCK);
  hash = hash_floats(hash, samples, TAPS - 1);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
