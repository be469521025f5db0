// For some constant strides isl does not see that the rows of a wavefront fix
// both counters, and adds a loop of its own. Those versions are dropped.
// RUN: %same-output %s -O2 -fdspc-force -fparallelize

#include <stdio.h>

#define A(i, j) a[(i) * ld + (j)]

__attribute__((noinline)) void factor(float *a, int n, int ld) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i + 2; j++) {
      float t = A(i, j);
      for (int k = 0; k < j; k++)
        t -= A(k, i) * A(k, j);
      A(i, j) = t;
      A(i, j) *= 1 + A(j, j);
    }
}

int main(void) {
  for (volatile int ld = 1; ld <= 8; ld *= 2) {
    float a[64], sum = 0;
    for (int i = 0; i < 64; i++)
      a[i] = 1.0f / (float)(i + 20);
    factor(a, 5, ld);
    for (int i = 0; i < 64; i++)
      sum += a[i];
    printf("%a\n", sum);
  }
}
