// Every volatile access happens in order, including reads of a bound that the loop changes.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 754;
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

static uint32_t grid[64][64];
static volatile uint32_t port, fifo[4];
static volatile int limit = 64;

__attribute__((noinline)) void stream(volatile uint32_t *out,
                                      const volatile uint32_t *in,
                                      volatile int *credit) {
  for (int j = 0; j < limit; j++) {
    for (int i = 0; i < 64; i++) {
      *out = *in * 3u + grid[i][j];
      fifo[i % 4] = *in;
      grid[i][j] = fifo[(i + 1) % 4];
    }
    if (j % 8 == 0)
      *credit -= 1;
  }
}

int main(void) {
  for (int i = 0; i < 64 * 64; i++)
    grid[i / 64][i % 64] = next();
  stream(&port, &port, &limit);
  report("grid", grid, sizeof grid);
  printf("port %u, limit %d\n", (unsigned)port, limit);
  return 0;
}
