/* Checks that compile time stays bounded on an unrollable 7x7 window over flattened planes with run-time bounds. */
#include <stdio.h>

enum { PITCH = 37, ROWS = 24, PLANES = 3 };
static unsigned src[PLANES][ROWS * PITCH], dst[PLANES][ROWS * PITCH], tap[49];
static volatile int lim[5] = {PLANES, 3, ROWS - 3, 4, PITCH - 5};

static void blur(unsigned *const *from, unsigned *const *to, int planes, int y0,
                 int y1, int x0, int x1) {
  for (int p = 0; p < planes; p++)
    for (int y = y0; y < y1; y++)
      for (int x = x0; x < x1; x++) {
        const unsigned *t = tap;
        unsigned acc = 0;
        for (int dy = 0; dy < 7; dy++)
          for (int dx = 0; dx < 7; dx++)
            acc += *t++ * from[p][(y + dy - 3) * PITCH + x + dx - 3];
        to[p][y * PITCH + x] = acc;
      }
}

int main(void) {
  unsigned *from[PLANES], *to[PLANES], sum = 0;
  for (unsigned i = 0; i < 49; i++)
    tap[i] = i * i % 11u + 1u;
  for (unsigned p = 0; p < PLANES; p++) {
    from[p] = src[p];
    to[p] = dst[PLANES - 1 - p];
    for (unsigned i = 0; i < ROWS * PITCH; i++)
      src[p][i] = (i * 73u + p) % 251u;
  }
  blur(from, to, lim[0], lim[1], lim[2], lim[3], lim[4]);
  for (int p = 0; p < PLANES; p++)
    for (int i = 0; i < ROWS * PITCH; i++)
      sum = sum * 31u + dst[p][i];
  printf("%u\n", sum);
  return 0;
}
