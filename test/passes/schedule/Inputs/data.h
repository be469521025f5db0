// Inputs for kernels, and a digest of every bit of their results.

#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) void

// No tile or vector divides these; the last spans several tiles.
#define FOR_EACH_SIZE(n)                                                       \
  for (int sizes[] = {1, 2, 3, 7, 19, 37, 67, 131, 277, 0}, *next = sizes, n;  \
       (n = *next++);)

// Elements on both sides of an array, which show a store past its ends.
enum { Margin = 64 };

// dspc leaves optnone functions alone, so only the kernels are under test.

// Quotients, so that another order of operations rounds differently.
__attribute__((optnone, noinline)) static void *newFloats(int count) {
  static unsigned state = 1;
  float *all = malloc((count + 2 * Margin) * sizeof(float));
  for (int i = 0; i < count + 2 * Margin; i++) {
    state = state * 1664525 + 1013904223;
    all[i] = ((int)(state >> 20) - 2048) / 2047.0f;
  }
  return all + Margin;
}

__attribute__((optnone, noinline)) static void
printDigest(const char *name, const void *floats, int count) {
  const unsigned char *bytes = (const void *)((const float *)floats - Margin);
  unsigned digest = 0;
  for (size_t i = 0; i < (count + 2 * Margin) * sizeof(float); i++)
    digest = digest * 16777619 ^ bytes[i];
  printf("%s of %d: %08x\n", name, count, digest);
}
