/* A single-path 5x5 matrix filter and row projection with no data-dependent branch. */
#include <stdint.h>
#include <stdio.h>

#define ROWS 30
#define COLS 34
#define SIZE 5
#define PITCH (COLS + SIZE - 1)

int16_t field[(ROWS + SIZE) *
              PITCH]; /* a spare row for the window walk to end in */
int16_t mask[SIZE * SIZE];
int32_t filtered[ROWS * COLS], projection[ROWS];

__attribute__((noinline)) void task(void) {
  const int16_t *corner = field;
  int32_t *out = filtered;

  for (int row = 0; row < ROWS; row++) {
    int32_t total = 0;

    for (int col = 0; col < COLS; col++) {
      const int16_t *px = corner++;
      const int16_t *pm = mask;
      int32_t acc = 0;

      for (int j = 0; j < SIZE; j++) {
        for (int i = 0; i < SIZE; i++)
          acc += (*px++ * *pm++) >> 5;
        px += PITCH - SIZE;
      }
      *out++ = acc >> 10;
      total += acc >> 10;
    }
    projection[row] = total;
    corner += SIZE - 1;
  }
}

static uint32_t seed = 88354u;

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

  for (int set = 0; set < 4; set++) {
    int16_t rail =
        set == 2 ? 32767 : -32768; /* every set takes the same path */

    for (int i = 0; i < (ROWS + SIZE - 1) * PITCH; i++)
      field[i] = set == 0 ? 0 : set == 1 ? random_q15() : rail;
    for (int i = 0; i < SIZE * SIZE; i++)
      mask[i] = set == 0 ? 0 : set == 1 ? random_q15() : -32768;
    task();
    for (int i = 0; i < ROWS * COLS; i++)
      hash = mix(hash, (uint32_t)filtered[i]);
    for (int i = 0; i < ROWS; i++)
      hash = mix(hash, (uint32_t)projection[i]);
  }
  printf("%08x\n", (unsigned)hash);
  return 0;
}
