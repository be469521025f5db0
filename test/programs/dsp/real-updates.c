/* N real updates d = c + a * b, with the b operand walked backwards. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define N 50003

float signal_a[N], window_b[N], offset_c[N], result_d[N];

__attribute__((noinline)) void kernel(void) {
  const float *pa = signal_a;
  const float *pb = window_b + N;
  const float *pc = offset_c;
  float *pd = result_d;
  int i;

  for (i = 0; i < N; i++)
    *pd++ = *pc++ + *pa++ * *--pb;
}

static uint32_t seed = 36491u;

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

  for (int i = 0; i < N; i++) {
    signal_a[i] = random_float();
    window_b[i] = random_float();
    offset_c[i] = random_float();
  }
  kernel();
  hash = hash_floats(hash, result_d, N);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
