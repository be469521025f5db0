// Elements of a write-only array that the loop skips keep their earlier contents.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 232;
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

enum { N = 68 };
static uint32_t input[N][N], window[N][N], triangle[N][N], strided[N][N],
    masked[N][N];
static volatile int size = N;

__attribute__((noinline)) void write_parts(int n) {
  for (int i = 3; i < n - 2; i++)
    for (int j = 1; j < n - 2; j++)
      window[i][j] = input[i][j] + 1u;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      triangle[i][j] = input[j][i] + 2u;
  for (int i = 0; i < n; i += 2)
    for (int j = 1; j < n; j += 3)
      strided[i][j] = input[i][j] + 3u;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (input[i][j] & 64u)
        masked[i][j] = input[i][j] + 4u;
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      input[i][j] = next();
      window[i][j] = triangle[i][j] = strided[i][j] = masked[i][j] = next();
    }
  write_parts(size);
  report("window", window, sizeof window);
  report("triangle", triangle, sizeof triangle);
  report("strided", strided, sizeof strided);
  report("masked", masked, sizeof masked);
  return 0;
}
