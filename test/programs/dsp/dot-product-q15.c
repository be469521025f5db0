/* Q15 dot product of two long vectors, scaled so that a 32-bit accumulator cannot overflow. */
#include <stdint.h>
#include <stdio.h>

#define N 60001 /* N * 32768 stays below 2^31 */

int16_t received[N], reference[N];
int32_t correlation;

static int32_t dot_q15(const int16_t *px, const int16_t *py, int count) {
  int32_t acc = 0;

  do {
    acc += ((int32_t)*px++ * *py++ + 0x4000) >> 15;
  } while (--count);
  return acc;
}

__attribute__((noinline)) void kernel(void) {
  correlation = dot_q15(received, reference, N);
}

static uint32_t seed = 3148u;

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

  for (int i = 0; i < N; i++) {
    reference[i] = random_q15();
    received[i] = (int16_t)(reference[i] / 4 + random_q15() / 2);
  }
  kernel();
  hash = mix(hash, (uint32_t)correlation);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
