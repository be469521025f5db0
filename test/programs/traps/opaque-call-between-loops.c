/* Checks that a call the compiler cannot see into, between or inside loops, orders accesses to the buffer it receives. */
#include <stdio.h>

static void rotate(unsigned *v, int n) {
  unsigned first = v[0];
  for (int i = 1; i < n; i++)
    v[i - 1] = v[i];
  v[n - 1] = first + 1u;
}
static void (*volatile hook)(unsigned *, int) = rotate;

int main(void) {
  unsigned work[20], out[20], sum = 0;
  for (unsigned i = 0; i < 20; i++)
    work[i] = i * i + 3u;
  hook(work, 20);
  for (int i = 0; i < 20; i++)
    out[i] = work[i] * 7u;

  for (int i = 0; i < 20; i++) {
    work[i] = out[i] + 11u;
    hook(work, i + 1);
  }
  for (int i = 0; i < 20; i++)
    out[i] ^= work[i];

  for (int i = 0; i < 20; i++)
    sum = sum * 31u + out[i];
  printf("%u\n", sum);
  return 0;
}
