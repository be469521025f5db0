// The guard reads no entry of a table that the loops do not reach. Each table
// lies against a page that cannot be read.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O3 -fdspc-force

#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>

enum { Page = 4096, Count = 500 };
static float x[Count + 100], y[Count];

#define KERNEL(name, ...)                                                      \
  __attribute__((noinline)) void name(int n, int m, const int *at,             \
                                      const float *x, float *y) {              \
    for (int i = 0; i < n; i++) {                                              \
      float sum = 0;                                                           \
      __VA_ARGS__;                                                             \
      y[i] = sum;                                                              \
    }                                                                          \
  }
#define TAP(k) sum += x[i + at[k]]

KERNEL(leftover, unsigned char k = 0;
       for (; k + 1 < m; k += 2) TAP(k), TAP(k + 1); if (m & 1) TAP(k))
KERNEL(masked, for (int k = 0; k < m; k++) TAP(k & ~1))
KERNEL(sometimes,
       for (int k = 0; k < m + 2; k++) if (k % 4 == 1 && k < m) TAP(k))
KERNEL(wrapped, for (int k = 0; k < m; k++) TAP(k & 7))

int main(void) {
  char *pages =
      mmap(0, 3 * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + Page, Page, PROT_READ | PROT_WRITE);
  int *first = (int *)(pages + Page), *end = (int *)(pages + 2 * Page);
  for (int *at = first; at < end; at++)
    *at = (int)(at - first) * 5 % 64;
  for (int i = 0; i < Count + 100; i++)
    x[i] = (float)(i % 17);
  void (*const all[])(int, int, const int *, const float *,
                      float *) = {leftover, masked, sometimes, wrapped};
  for (int m = 1; m < 20; m++)
    for (int one = 0; one < 8; one++) {
      all[one % 4](Count, m, one < 4 ? first : end - m, x, y);
      printf("%g %g\n", y[0], y[Count - 1]);
    }
}
