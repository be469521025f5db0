// Indirect updates with repeated indices all take effect, and the last plain store wins.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 760;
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

enum { N = 2000, BINS = 13 };
static uint32_t keys[N], ranks[N], counts[BINS], last_seen[BINS];
static volatile int length = N;

__attribute__((noinline)) void histogram(uint32_t *restrict bins,
                                         const uint32_t *restrict key, int n) {
  for (int i = 0; i < n; i++)
    bins[key[i]]++;
}

__attribute__((noinline)) void scatter(int n) {
  for (int i = 0; i < n; i++) {
    last_seen[keys[i]] = (uint32_t)i;
    ranks[i] = --counts[keys[i]];
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    keys[i] = next() % BINS;
  histogram(counts, keys, length);
  report("counts", counts, sizeof counts);
  scatter(length);
  report("last seen", last_seen, sizeof last_seen);
  report("ranks", ranks, sizeof ranks);
  return 0;
}
