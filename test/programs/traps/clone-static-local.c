// All specialized copies of a function share one instance of each static local.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 793;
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

static uint32_t data[256];
static volatile int run_time_step = 3;

__attribute__((noinline)) const uint32_t *scramble(uint32_t *a, int n,
                                                   int step) {
  static uint32_t calls, history[64];
  calls++;
  for (int i = 0; i < n; i++) {
    history[i] = history[i] * 3u + a[i * step];
    a[i * step] += history[i] + calls;
  }
  return &calls;
}

int main(void) {
  for (int i = 0; i < 256; i++)
    data[i] = next();
  const uint32_t *first = scramble(data, 64, 1);
  const uint32_t *second = scramble(data, 64, 4);
  const uint32_t *third = scramble(data, 37, run_time_step);
  scramble(data, 64, 1);
  report("data", data, sizeof data);
  printf("calls %u, shared %d %d\n", (unsigned)*first, first == second,
         second == third);
  return 0;
}
