// Loops whose step is known only at run time, with steps that get a version,
// that get none, and that are 0 in a loop that is never entered.
#include <stddef.h>
#include <stdio.h>

enum { Rows = 40, Length = 300 };
static unsigned x[Rows + Length + 16], y[Rows];
static volatile int zero;

#define KERNEL(name, Type, head)                                               \
  __attribute__((noinline)) void name(unsigned *to, const unsigned *from,      \
                                      int rows, Type low, Type n, Type step) { \
    for (int r = 0; r < rows; r++)                                             \
      head to[r] = to[r] * 3 + from[r + i];                                    \
  }

KERNEL(below, long, for (long i = low; i < n; i += step))
KERNEL(up_to, size_t, for (size_t i = low; i <= n; i += step))
KERNEL(until, unsigned, for (unsigned i = low; i != n; i += step))
KERNEL(narrow, unsigned char, for (int i = low; i < n; i += step))
KERNEL(above, int, for (int i = n; i > low; i -= step))
KERNEL(down_to_0, size_t, for (size_t i = n - low; i > 0; i -= step))

// A division by the step once let LLVM conclude that it was not 0.
__attribute__((noinline)) void walk(unsigned *to, const unsigned *from,
                                    int rows, const unsigned *end,
                                    unsigned step) {
  int k = 0;
  for (const unsigned *p = from; p < end; p += step, k++)
    for (int r = 0; r < rows; r++)
      to[r] = to[r] * 3 + from[r + k];
}

static void run(int low, int n, int step) {
  int rows = Rows + zero;
  low += zero, n += zero, step += zero;
  below(y, x, rows, low, n, step);
  up_to(y, x, rows, low + 1, n, step);
  until(y, x, rows, low, n, step);
  narrow(y, x, rows, low, n, step);
  above(y, x, rows, low, n, step);
  down_to_0(y, x, rows, low, n, step);
  walk(y, x + low, rows, x + n, step);
  unsigned digest = 0;
  for (int r = 0; r < Rows; r++)
    digest = digest * 31 + y[r];
  printf("%u\n", digest);
}

int main(void) {
  for (unsigned i = 0; i < sizeof x / sizeof *x; i++)
    x[i] = i * i;
  for (int step = 1; step <= 6; step++)
    run(5, 245, step);
  run(5, 5, 0);
}
