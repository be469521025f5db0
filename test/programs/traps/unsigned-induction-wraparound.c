// Unsigned counters and subscripts wrap modulo 2^32 instead of growing without bound.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 24;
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
static volatile uint32_t start = UINT32_MAX - 69, stop = 90,
                         minus_one = UINT32_MAX;

__attribute__((noinline)) void cross_zero(uint32_t *a, uint32_t from,
                                          uint32_t to) {
  for (uint32_t i = from; i != to; i++)
    a[i + 70u] += i < 50u ? i : i >> 3;
}

__attribute__((noinline)) void add_offset(uint32_t *a, uint32_t n,
                                          uint32_t offset) {
  for (uint32_t i = 1; i < n; i++)
    a[i] += a[i + offset] * 3u;
}

__attribute__((noinline)) void until_wrapped(uint32_t *a, uint32_t from) {
  for (uint32_t i = from; i >= from; i += 3)
    a[i - from] ^= i;
}

int main(void) {
  for (int i = 0; i < 256; i++)
    data[i] = next();
  cross_zero(data, start, stop);
  report("counter", data, sizeof data);
  add_offset(data, 2 * stop, minus_one);
  report("subscript", data, sizeof data);
  until_wrapped(data, start);
  report("exit", data, sizeof data);
  return 0;
}
