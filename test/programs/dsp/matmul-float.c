/* Float matrix product C = A * B with walking pointers that are rewound after each row and column. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define ROWS 64
#define INNER 72
#define COLS 56

float mat_a[ROWS * INNER];
float mat_b[(INNER + 1) * COLS]; /* a spare row for the column walk to end in */
float mat_c[ROWS * COLS];

__attribute__((noinline)) void kernel(void) {
  const float *pa = mat_a;
  const float *pb = mat_b;
  float *pc = mat_c;
  int row, col, k;

  for (row = 0; row < ROWS; row++) {
    for (col = 0; col < COLS; col++) {
      *pc = 0.0f;
      for (k = 0; k < INNER; k++) {
        *pc += *pa++ * *pb;
        pb += COLS;
      }
      pc++;
      pa -= INNER;            /* same row again */
      pb -= INNER * COLS - 1; /* top of the next column */
    }
    pa += INNER;
    pb -= COLS;
  }
}

static uint32_t seed = 58311u;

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

  for (int i = 0; i < ROWS * INNER; i++)
    mat_a[i] = random_float();
  for (int i = 0; i < INNER * COLS; i++)
    mat_b[i] = random_float();
  kernel();
  hash = hash_floats(hash, mat_c, ROWS * COLS);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
