/* Histogram equalization: count the grey levels, build the cumulative map and look every pixel up. */
#include <stdint.h>
#include <stdio.h>

#define PIXELS (400 * 300)
#define LEVELS 256

uint8_t image[PIXELS], equalized[PIXELS], grey_map[LEVELS];
uint32_t histogram[LEVELS];

__attribute__((noinline)) void kernel(void) {
  const uint8_t *src = image;
  uint8_t *dst = grey_map;
  uint32_t *bin = histogram;
  uint32_t total = 0;
  int i;

  for (i = 0; i < LEVELS; i++)
    *bin++ = 0;
  for (i = 0; i < PIXELS; i++)
    histogram[*src++]++;

  bin = histogram;
  for (i = 0; i < LEVELS; i++) {
    total += *bin++;
    *dst++ = (uint8_t)(total * (LEVELS - 1) / PIXELS);
  }

  src = image;
  dst = equalized;
  while (src < image + PIXELS)
    *dst++ = grey_map[*src++];
}

static uint32_t seed = 85741u;

static uint32_t next_random(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}

static uint32_t mix(uint32_t hash, uint32_t value) {
  hash = (hash ^ value) * 16777619u;
  return hash ^ (hash >> 15);
}

int main(void) {
  uint32_t hash = 2166136261u;

  for (int i = 0; i < PIXELS; i++) {
    uint32_t bits = next_random();

    image[i] = (uint8_t)(60u + (bits >> 10) + (bits & 63u));
  }
  kernel();
  for (int i = 0; i < LEVELS; i++)
    hash = mix(hash, histogram[i]);
  for (int i = 0; i < PIXELS; i++)
    hash = mix(hash, equalized[i]);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
