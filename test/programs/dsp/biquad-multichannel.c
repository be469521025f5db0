/* Cascade of direct-form II biquads run independently on each of sixteen channels. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CHANNELS 16
#define SECTIONS 4
#define FRAMES 1024

float input[CHANNELS * FRAMES], output[CHANNELS * FRAMES];
float coeffs[CHANNELS * SECTIONS * 5]; /* a1 a2 b0 b1 b2 */
float state[CHANNELS * SECTIONS * 2];

__attribute__((noinline)) void kernel(void) {
  const float *px = input;
  const float *bank = coeffs;
  float *delays = state;
  float *py = output;

  for (int ch = 0; ch < CHANNELS; ch++) {
    for (int n = 0; n < FRAMES; n++) {
      const float *pc = bank;
      float *pw = delays;
      float y = *px++;

      for (int s = 0; s < SECTIONS; s++) {
        float w1 = pw[0], w2 = pw[1];
        float w0 = y - *pc++ * w1;

        w0 -= *pc++ * w2;
        y = *pc++ * w0;
        y += *pc++ * w1;
        y += *pc++ * w2;
        *pw++ = w0;
        *pw++ = w1;
      }
      *py++ = y;
    }
    bank += SECTIONS * 5;
    delays += SECTIONS * 2;
  }
}

static uint32_t seed = 26105u;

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
  float *pc = coeffs;

  for (int i = 0; i < CHANNELS * SECTIONS; i++) {
    *pc++ = random_float(); /* |a1| < 1 + a2 keeps the poles inside */
    *pc++ = 0.5f + 0.25f * random_float();
    *pc++ = 0.5f;
    *pc++ = 0.5f * random_float();
    *pc++ = 0.25f * random_float();
  }
  for (int i = 0; i < CHANNELS * FRAMES; i++)
    input[i] = random_float();
  kernel();
  hash = hash_floats(hash, output, CHANNELS * FRAMES);
  hash = hash_floats(hash, state, CHANNELS * SECTIONS * 2);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
