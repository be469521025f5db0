// A matrix product must keep its source order when the result is also one of the operands.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 43;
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

enum { N = 64 };
static uint32_t left[N][N], right[N][N];
static volatile int size = N;

__attribute__((noinline)) void multiply(int n, uint32_t c[][N], uint32_t a[][N],
                                        uint32_t b[][N], int depth) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        c[i][j] += a[i][k] * b[k][j] + 1u;
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      left[i][j] = next();
      right[i][j] = next();
    }
  multiply(size, left, left, right, size / 6);
  report("result is left", left, sizeof left);
  multiply(size, right, left, right, size / 6);
  report("result is right", right, sizeof right);
  return 0;
}
