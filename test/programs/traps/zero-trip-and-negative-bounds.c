// Empty and negative ranges run no iterations, while statements outside them still run.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 890;
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}

static void report(const char *label, const void *data, size_t size) {
  uint32_t hash = 0, word;
  for (size_t at = 0; at < size; at += sizeof word) {
    memcpy(&word, (const char *)data + at, sizeof word);
    hash = (hash ^ hash >> 15) * 2654435761u + word;
  }
  printf("%s %u\n", label, (unsigned)hash);
}

static uint32_t grid[64][64], totals[64];
static volatile int shapes[][2] = {{64, 64}, {0, 64}, {40, 0},
                                   {-3, -5}, {9, -1}, {INT_MIN, 7}};

__attribute__((noinline)) void row_totals(int rows, int columns) {
  for (int i = 0; i < rows; i++) {
    totals[i] = totals[i] * 3u + 1u;
    for (int j = 0; j < columns; j++)
      totals[i] += grid[i][j]++;
  }
}

__attribute__((noinline)) void at_least_once(uint32_t *a, int n) {
  int i = 0;
  do {
    a[i] = a[i] * 5u + 1u;
  } while (++i < n);
}

int main(void) {
  for (int i = 0; i < 64 * 64; i++)
    grid[i / 64][i % 64] = next();
  for (int k = 0; k < 6; k++) {
    row_totals(shapes[k][0], shapes[k][1]);
    at_least_once(grid[k], shapes[k][0]);
  }
  report("totals", totals, sizeof totals);
  report("grid", grid, sizeof grid);
  return 0;
}
