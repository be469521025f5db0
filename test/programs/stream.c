/* Copy, scale, add and triad over three arrays, in the manner of STREAM, and a
   check of every element against the same steps on scalars. */
#include <stdio.h>

#define N 2003
#define ROUNDS 3

static double a[N], b[N], c[N];

__attribute__((noinline)) void kernel(double scalar) {
  for (int i = 0; i < N; i++)
    c[i] = a[i];
  for (int i = 0; i < N; i++)
    b[i] = scalar * c[i];
  for (int i = 0; i < N; i++)
    c[i] = a[i] + b[i];
  for (int i = 0; i < N; i++)
    a[i] = b[i] + scalar * c[i];
}

/* Small multiples of a power of two, so that fusing changes no result. */
static double start_of(int i) { return 1 + (i % 37) / 8.0; }

int main(void) {
  const double scalar = 3;
  double sums[3] = {0};
  int wrong = 0;

  for (int i = 0; i < N; i++) {
    a[i] = start_of(i);
    b[i] = 2;
    c[i] = 0;
  }
  for (int round = 0; round < ROUNDS; round++)
    kernel(scalar);

  for (int i = 0; i < N; i++) {
    double x = start_of(i), y = 2, z = 0;
    for (int round = 0; round < ROUNDS; round++) {
      y = scalar * x;
      z = x + y;
      x = y + scalar * z;
    }
    wrong += a[i] != x || b[i] != y || c[i] != z;
    sums[0] += a[i];
    sums[1] += b[i];
    sums[2] += c[i];
  }
  printf("sums %.3f %.3f %.3f\n", sums[0], sums[1], sums[2]);
  printf("%d of %d elements are wrong\n", wrong, N);
  return wrong != 0;
}
