// A flat subscript whose column runs past the row length touches the following row.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 524;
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

static uint32_t grid[66 * 64];
static volatile int height = 64, pitch = 64, widths[] = {64, 65, 100};

__attribute__((noinline)) void sweep_columns(uint32_t *a, int rows, int columns,
                                             int row_length) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      a[i * row_length + j] =
          a[i * row_length + j] * 3u + (uint32_t)(i + 2 * j);
}

__attribute__((noinline)) void add_right_neighbour(uint32_t *a, int rows) {
  for (int j = 0; j < 64; j++)
    for (int i = 0; i < rows; i++)
      a[i * 64 + j] += a[i * 64 + j + 1] * 5u;
}

int main(void) {
  for (int i = 0; i < 66 * 64; i++)
    grid[i] = next();
  for (int k = 0; k < 3; k++)
    sweep_columns(grid, height, widths[k], pitch);
  report("run-time pitch", grid, sizeof grid);
  add_right_neighbour(grid, height);
  report("constant pitch", grid, sizeof grid);
  return 0;
}
