// A variable-length array keeps the extents it was declared with, afresh on each iteration.
#include <stdint.h>
#include <stdio.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 234;
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}

static uint32_t mix(uint32_t hash, uint32_t value) {
  return (hash ^ hash >> 15) * 2654435761u + value;
}

static volatile int heights[] = {64, 3, 37}, widths[] = {67, 1, 5};

__attribute__((noinline)) uint32_t sweep(int rows, int columns,
                                         uint32_t a[rows][columns]) {
  uint32_t hash = 0;
  columns = (columns + 1) / 2; // The row length of a is not affected.
  for (int j = 0; j < columns; j++) {
    int height = rows - j % 3;
    uint32_t scratch[height];
    for (int i = 0; i < height; i++)
      scratch[i] = a[i][j] * 3u + a[i][j / 2];
    for (int i = 0; i < height; i++)
      a[i][j] += scratch[height - 1 - i];
    hash = mix(hash, (uint32_t)(sizeof scratch + sizeof a[0]));
  }
  return hash;
}

int main(void) {
  for (int k = 0; k < 3; k++) {
    int rows = heights[k], columns = widths[k];
    uint32_t matrix[rows][columns];
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++)
        matrix[i][j] = next();
    uint32_t hash = sweep(rows, columns, matrix);
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++)
        hash = mix(hash, matrix[i][j]);
    printf("%dx%d %u\n", rows, columns, (unsigned)hash);
  }
  return 0;
}
