/* Q15 FIR filter that reads a block from a circular capture buffer and writes it to a circular playback buffer. */
#include <stdint.h>
#include <stdio.h>

#define CAPTURE 8192  /* a power of two, wrapped with & */
#define PLAYBACK 7000 /* wrapped with % */
#define TAPS 40
#define BLOCK 6000

int16_t capture[CAPTURE], playback[PLAYBACK], coeffs[TAPS];
uint32_t read_index, write_index;

__attribute__((noinline)) void kernel(void) {
  uint32_t rd = read_index, wr = write_index;

  for (uint32_t n = 0; n < BLOCK; n++) {
    const int16_t *ph = coeffs;
    int32_t acc = 0x4000;

    for (uint32_t k = 0; k < TAPS; k++)
      acc += *ph++ * capture[(rd + n - k) & (CAPTURE - 1)];
    playback[(wr + n) % PLAYBACK] = (int16_t)(acc >> 15);
  }
  read_index = (rd + BLOCK) & (CAPTURE - 1);
  write_index = (wr + BLOCK) % PLAYBACK;
}

static uint32_t seed = 24870u;

static uint32_t next_random(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}

static int16_t random_q15(void) {
  return (int16_t)((int32_t)next_random() - 32768);
}

static uint32_t mix(uint32_t hash, uint32_t value) {
  hash = (hash ^ value) * 16777619u;
  return hash ^ (hash >> 15);
}

int main(void) {
  uint32_t hash = 2166136261u;

  for (int i = 0; i < TAPS; i++)
    coeffs[i] = (int16_t)(random_q15() / TAPS);
  for (int i = 0; i < CAPTURE; i++)
    capture[i] = random_q15();
  read_index = 5000u + next_random() % 1000u; /* both buffers wrap */
  write_index = 3000u + next_random() % 1000u;
  kernel();
  for (int i = 0; i < PLAYBACK; i++)
    hash = mix(hash, (uint32_t)playback[i]);
  hash = mix(hash, read_index);
  hash = mix(hash, write_index);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
