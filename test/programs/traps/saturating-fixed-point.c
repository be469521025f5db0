// Saturating sums clamp after every step, so they cannot be reordered like ordinary sums.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 268;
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

static int16_t samples[200], taps[67];
static int32_t filtered[128];
static volatile int outputs = 128, tap_count = 67;

static int16_t saturate(int32_t value) {
  return (int16_t)(value > INT16_MAX   ? INT16_MAX
                   : value < INT16_MIN ? INT16_MIN
                                       : value);
}

__attribute__((noinline)) void filter(int n, int width) {
  for (int i = 0; i < n; i++) {
    int16_t sum = 0;
    for (int k = 0; k < width; k++) {
      int16_t product =
          saturate(((int32_t)samples[i + k] * taps[k] + 16384) / 32768);
      sum = saturate((int32_t)sum + product);
    }
    filtered[i] = sum;
  }
}

int main(void) {
  for (int i = 0; i < 200; i++)
    samples[i] = saturate((int32_t)(next() % 80000) - 40000);
  for (int i = 0; i < 67; i++)
    taps[i] = saturate((int32_t)(next() % 80000) - 40000);
  taps[66] = INT16_MIN;
  filter(outputs, tap_count);
  report("filtered", filtered, sizeof filtered);
  return 0;
}
