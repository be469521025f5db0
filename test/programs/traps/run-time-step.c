// A loop version made for step 1 must not be used when the step is 3 or negative.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 309;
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

static uint32_t input[700], output[700];
static volatile int length = 100, steps[] = {1, 3, -1, 1, -3, 2};

__attribute__((noinline)) void strided(uint32_t *dst, const uint32_t *src,
                                       int n, int step) {
  for (int i = 0; i < n; i++, src += step)
    dst[i * step] = dst[i * step] * 3u + *src + dst[i * step - 1];
}

__attribute__((noinline)) void walk(uint32_t *a, int from, int to, int step) {
  for (int i = from; step > 0 ? i < to : i > to; i += step)
    a[i] += a[i + 3] * 5u;
}

int main(void) {
  for (int i = 0; i < 700; i++)
    input[i] = next();
  for (int k = 0; k < 6; k++) {
    int step = steps[k];
    strided(output + 350, input + 350, length, step);
    walk(input, 350, step > 0 ? 350 + length : 350 - length, step);
  }
  report("strided", output, sizeof output);
  report("walk", input, sizeof input);
  return 0;
}
