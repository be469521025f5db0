/* Two-dimensional 3x3 FIR filter over a padded float image, with one walking pointer per row. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define WIDTH 200
#define HEIGHT 160
#define PITCH (WIDTH + 2)

float padded[(HEIGHT + 2) * PITCH], mask[9], smoothed[HEIGHT * WIDTH];

__attribute__((noinline)) void kernel(void) {
  const float *top = padded;
  const float *middle = padded + PITCH;
  const float *bottom = padded + 2 * PITCH;
  float *out = smoothed;
  int x, y, k;

  for (y = 0; y < HEIGHT; y++) {
    for (x = 0; x < WIDTH; x++) {
      const float *pm = mask;
      float acc = 0.0f;

      for (k = 0; k < 3; k++)
        acc += *pm++ * *top++;
      for (k = 0; k < 3; k++)
        acc += *pm++ * *middle++;
      for (k = 0; k < 3; k++)
        acc += *pm++ * *bottom++;
      *out++ = acc;
      top -= 2;
      middle -= 2;
      bottom -= 2;
    }
    top += 2; /* step over the padding */
    middle += 2;
    bottom += 2;
  }
}

static uint32_t seed = 48846u;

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

  for (int i = 0; i < (HEIGHT + 2) * PITCH; i++)
    padded[i] = random_float();
  for (int i = 0; i < 9; i++)
    mask[i] = random_float();
  kernel();
  hash = hash_floats(hash, smoothed, HEIGHT * WIDTH);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
