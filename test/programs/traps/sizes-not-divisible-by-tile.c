// Partial tiles and vector remainders run exactly once and never reach past the bounds.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 685;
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

enum { N = 72 };
static uint32_t a[N][N], b[N][N], c[N][N];
static volatile int shapes[][3] = {
    {1, 1, 1}, {3, 67, 37}, {67, 3, 1}, {37, 1, 67}, {65, 67, 9}};

__attribute__((noinline)) void multiply(int rows, int columns, int depth) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      c[i][j] *= 3u;
      for (int k = 0; k < depth; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = next();
      b[i][j] = next();
      c[i][j] = next();
    }
  for (int s = 0; s < 5; s++)
    multiply(shapes[s][0], shapes[s][1], shapes[s][2]);
  report("product", c, sizeof c);
  return 0;
}
