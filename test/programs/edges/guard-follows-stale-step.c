// A guard reads no step through a pointer that the nest replaces first, and nothing in a loop
// whose bound it clears first.
#include <stdio.h>

enum { ROWS = 8, N = 203 };
struct Layout {
  int step;
} pool = {2}, *slots[N];
int counts[ROWS];
float x[2 * N], y[ROWS][N];

__attribute__((noinline)) void gather(struct Layout **slots,
                                      struct Layout **first, int n) {
  const float *from = x;
  int i = 0;
  do {
    slots[i] = &pool;
    y[0][i] = *from;
    from += (*first)->step;
  } while (++i < n);
}

__attribute__((noinline)) void scale(int *cleared, const int *count,
                                     const int *offset, int rows) {
  for (int r = 0; r < rows; r++) {
    cleared[r] = 0;
    for (int i = 0; i < *count; i++)
      y[r][i] = x[i + *offset];
  }
}

int main(void) {
  volatile int n = N, rows = ROWS;
  struct Layout **volatile first = slots;
  int *volatile count = counts, *volatile nowhere = 0;
  for (int i = 0; i < 2 * N; i++)
    x[i] = i % 7;
  gather(slots, first, n);
  counts[0] = N;
  scale(counts, count, nowhere, rows);
  unsigned sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + (unsigned)y[0][i];
  printf("%u\n", sum);
}
