/* Lattice analysis filter on ten interleaved channels, with a local delay line for each. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CHANNELS 10
#define ORDER 12
#define FRAMES 1201

float speech[(FRAMES + 1) * CHANNELS]; /* a spare frame for the strided walk */
float excitation[(FRAMES + 1) * CHANNELS];
float reflection[CHANNELS * ORDER];

__attribute__((noinline)) void kernel(void) {
  const float *pk = reflection;
  float delay[ORDER];
  int ch, n, m;

  for (ch = 0; ch < CHANNELS; ch++) {
    const float *px = speech + ch;
    float *py = excitation + ch;
    float *pd = delay;

    for (m = 0; m < ORDER; m++)
      *pd++ = 0.0f;
    for (n = 0; n < FRAMES; n++) {
      float forward = *px, backward = *px;

      pd = delay;
      for (m = 0; m < ORDER; m++) {
        float delayed = *pd;

        *pd++ = backward;
        backward = delayed + *pk * forward;
        forward += *pk++ * delayed;
      }
      pk -= ORDER;
      *py = forward;
      px += CHANNELS;
      py += CHANNELS;
    }
    pk += ORDER;
  }
}

static uint32_t seed = 77271u;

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

  for (int i = 0; i < CHANNELS * ORDER; i++)
    reflection[i] = 0.7f * random_float();
  for (int i = 0; i < FRAMES * CHANNELS; i++)
    speech[i] = random_float();
  kernel();
  hash = hash_floats(hash, excitation, FRAMES * CHANNELS);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
