/* Autocorrelation of a windowed frame, each lag one product shorter than the one before. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define LENGTH 4000
#define LAGS 97

float frame[LENGTH], window[LENGTH], windowed[LENGTH], correlation[LAGS];

__attribute__((noinline)) void kernel(void) {
  const float *px = frame;
  const float *pw = window;
  float *out = windowed;
  int lag, n;

  for (n = LENGTH; n > 0; n--)
    *out++ = *px++ * *pw++;

  out = correlation;
  for (lag = 0; lag < LAGS; lag++) {
    const float *early = windowed;
    const float *late = windowed + lag;
    float acc = 0.0f;

    while (late < windowed + LENGTH)
      acc += *early++ * *late++;
    *out++ = acc;
  }
}

static uint32_t seed = 22216u;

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

  for (int i = 0; i < LENGTH; i++) {
    float t = (float)(2 * i + 1 - LENGTH) / (float)LENGTH;

    window[i] = 1.0f - t * t;
    frame[i] = random_float();
  }
  kernel();
  hash = hash_floats(hash, correlation, LAGS);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
