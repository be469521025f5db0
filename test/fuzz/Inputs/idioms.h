// Calls a kernel of idioms.py, and prints all that it has done.

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline, weak))

enum { Size = 1 << 19, Margin = 64, Apart = 99 };
typedef ELEMENT T;
static T arrays[3][Size];
static uint64_t hash;

KERNEL void kernel(int m, int n, int p, T *a, T *b, T *c);

KERNEL void note(double number) {
  union {
    double number;
    uint64_t bits;
  } both = {number};
  hash = (hash ^ hash >> 29) * 1099511628211u + (isnan(number) ? 1 : both.bits);
}

// Unless `shift` is Apart, `c` lies that far from `a`.
static void run(int m, int n, int p, int isWild, int shift) {
  static const double wild[] = {NAN, INFINITY, -INFINITY, -0.0, 3e9, 1e30};
  static uint32_t state = 1;
  int used = 8 * (m + 4) * (n + 4) + (m + n) * (p + 70) + 4 * Margin;
  for (int which = 0; which < 3; which++)
    for (int i = 0; i < used; i++) {
      uint32_t bits = (state = state * 1664525u + 1013904223u) >> 8;
      T *at = &arrays[which][i];
      if ((T)0.5 == 0)
        *at = (T)(isWild ? (int)bits : (int)(bits % 9) - 4);
      else if (isWild && bits % 97 < 6)
        *at = (T)wild[bits % 97];
      else
        *at = (T)((int)(bits % 17) - 8) * (which == 0 && p % 2 ? 0.1f : 0.5f);
    }
  T *a = arrays[0] + Margin, *c = arrays[2] + Margin;
  errno = 0;
  kernel(m, n, p, a, arrays[1] + Margin, shift == Apart ? c : a + shift);
  int error = errno;
  for (int which = 0; which < 3; which++)
    for (int i = 0; i < used; i++)
      note((double)arrays[which][i]);
  printf("%016llx %d\n", (unsigned long long)hash, error);
}
