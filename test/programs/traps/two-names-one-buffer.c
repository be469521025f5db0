/* Checks that loops are not fused or reordered across a read of the same storage through another pointer. */
#include <stdio.h>

static unsigned pool[48], other[48];
static unsigned *volatile views[3] = {pool, pool + 5, other};

static unsigned stages(unsigned *a, const unsigned *b) {
  unsigned seen = 0;
  for (unsigned i = 0; i < 40; i++)
    a[i] = a[i] * 5u + i;
  for (unsigned i = 0; i < 40; i++)
    seen = seen * 3u + b[39 - i];
  for (unsigned i = 0; i < 40; i++)
    a[i] ^= 0x5Au;
  return seen;
}

int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 48; i++)
    pool[i] = other[i] = i * i + 1u;
  for (int v = 0; v < 3; v++)
    sum = sum * 31u + stages(pool, views[v]);
  for (int i = 0; i < 48; i++)
    sum = sum * 31u + pool[i];
  printf("%u\n", sum);
  return 0;
}
