// Specializing a variadic function on its fixed arguments leaves the variable ones intact.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 710;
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

static uint32_t data[128];
static volatile int offset = -5;

__attribute__((noinline)) void apply_terms(uint32_t *a, int n, int terms, ...) {
  va_list arguments;
  va_start(arguments, terms);
  for (int t = 0; t < terms; t++) {
    int addend = va_arg(arguments, int);
    int factor = (int)(va_arg(arguments, double) * 2.0);
    for (int i = 0; i < n; i++)
      a[i] = a[i] * (uint32_t)factor + (uint32_t)addend;
  }
  va_end(arguments);
}

int main(void) {
  for (int i = 0; i < 128; i++)
    data[i] = next();
  apply_terms(data, 128, 0);
  apply_terms(data, 128, 2, 1, 1.5, offset, 2.5f);
  apply_terms(data, 128, 2, (int8_t)-9, -3.5, 4, 0.5);
  apply_terms(data, 67, 9, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7,
              7.5, 8, 8.5, offset, 9.5);
  report("data", data, sizeof data);
  return 0;
}
