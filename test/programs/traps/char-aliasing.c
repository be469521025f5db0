// Accesses through a character pointer must stay ordered with word accesses to the same bytes.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 302;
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

static uint32_t words[260];
static volatile int length = 256;

__attribute__((noinline)) void stamp(uint32_t *out, const uint32_t *in,
                                     unsigned char *bytes, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = in[i] * 7u + 1u;
    for (int k = 0; k < 4; k++)
      bytes[4 * i + k] ^= (unsigned char)(out[i] >> 9);
  }
}

__attribute__((noinline)) void add_byte_sums(uint32_t *out, const char *bytes,
                                             int n) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 4; k++)
      out[i] += (unsigned char)bytes[4 * i + k];
}

int main(void) {
  static uint32_t results[256];
  for (int i = 0; i < 260; i++)
    words[i] = next();
  stamp(results, words, (unsigned char *)(words + 1), length);
  report("byte stores", results, sizeof results);
  add_byte_sums(words + 1, (const char *)words, length);
  report("byte loads", words, sizeof words);
  return 0;
}
