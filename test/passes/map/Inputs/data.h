// Fills arrays, and prints their checksums. Each array is named in place, so
// that these loops leave it free to be partitioned.

#include <stdio.h>

#define KERNEL __attribute__((noinline)) static
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static unsigned seed = 1;
// Hides a size or an address from the compiler.
static volatile int zero;

#define FILL(array)                                                            \
  do {                                                                         \
    unsigned state = seed++;                                                   \
    for (int e = 0; e < COUNT(array); e++)                                     \
      (array)[e] = (state = state * 1664525u + 1013904223u) >> 24;             \
  } while (0)

#define SHOW(array)                                                            \
  do {                                                                         \
    unsigned hash = 0;                                                         \
    for (int e = 0; e < COUNT(array); e++)                                     \
      hash = hash * 31 + (unsigned)(long long)((array)[e] * 16ll);             \
    printf(#array " %08x\n", hash);                                            \
  } while (0)
