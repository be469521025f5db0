/* Two-microphone filter-and-sum beamformer streaming through six megabytes of samples. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SAMPLES 524288
#define TAPS 3

float left[SAMPLES + TAPS - 1], right[SAMPLES + TAPS - 1], beam[SAMPLES];
float steering[2 * TAPS]; /* left and right weights interleaved */

__attribute__((noinline)) void kernel(void) {
  const float *pl = left;
  const float *pr = right;
  float *out = beam;

  for (int32_t n = 0; n < SAMPLES; n++) {
    const float *pw = steering;
    float acc = 0.0f;

    for (int k = 0; k < TAPS; k++) {
      acc += *pw++ * *pl++;
      acc += *pw++ * *pr++;
    }
    pl -= TAPS - 1;
    pr -= TAPS - 1;
    *out++ = acc;
  }
}

static uint32_t seed = 41883u;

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

  for (int i = 0; i < 2 * TAPS; i++)
    steering[i] = 0.5f * random_float();
  for (int i = 0; i < SAMPLES + TAPS - 1; i++) {
    left[i] = random_float();
    right[i] = random_float();
  }
  kernel();
  hash = hash_floats(hash, beam, SAMPLES);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
