// A load must see earlier stores when source and destination partly overlap, at any distance.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 224;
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

static uint32_t buffer[600];
static volatile int length = 256;
static volatile int distances[] = {300, 1, 2, 3, 4, 7, 8, 31, 255, 256};

__attribute__((noinline)) void scale_add(uint32_t *dst, const uint32_t *src,
                                         int n) {
  for (int i = 0; i < n; i++)
    dst[i] = dst[i] + src[i] * 3u;
}

int main(void) {
  for (int i = 0; i < 600; i++)
    buffer[i] = next();
  for (int k = 0; k < 10; k++)
    scale_add(buffer + distances[k], buffer, length);
  report("buffer", buffer, sizeof buffer);
  return 0;
}
