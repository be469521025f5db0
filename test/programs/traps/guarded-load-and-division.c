// A load or division that is guarded by a condition or a trip count must not be speculated.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 465;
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

static int32_t data[128];
static int32_t *volatile absent = NULL;
static volatile int32_t length = 128, zero = 0, minus_one = -1,
                        most_negative = INT32_MIN;

__attribute__((noinline)) void
add_quotient(int32_t *restrict a, int n, const int32_t *top, int32_t divisor) {
  for (int i = 0; i < n; i++)
    a[i] += *top / divisor;
}

__attribute__((noinline)) void guarded(int32_t *restrict a, int n,
                                       const int32_t *bias, int32_t top,
                                       int32_t divisor) {
  for (int i = 0; i < n; i++) {
    if (bias)
      a[i] += bias[i];
    if (a[i] > 100000)
      a[i] = top / divisor;
    if (a[i] % 4 != 0)
      a[i] += 1000 / (a[i] % 4);
  }
}

int main(void) {
  int32_t bias[128];
  for (int i = 0; i < 128; i++) {
    data[i] = (int32_t)(next() % 5000);
    bias[i] = i - 60;
  }
  add_quotient(data, zero, absent, zero);
  add_quotient(data, length, bias, minus_one);
  guarded(data, length, absent, length, zero);
  guarded(data, length, bias, most_negative, minus_one);
  report("data", data, sizeof data);
  return 0;
}
