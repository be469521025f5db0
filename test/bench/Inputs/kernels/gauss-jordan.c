// Inverts a matrix in place, through row pointers and without pivoting.

#include "harness.h"

KERNEL invert(double **a, int n) {
  for (int k = 0; k < n; k++) {
    double inverse = 1 / a[k][k];
    a[k][k] = 1;
    for (int j = 0; j < n; j++)
      a[k][j] *= inverse;
    for (int i = 0; i < n; i++) {
      if (i == k)
        continue;
      double factor = a[i][k];
      a[i][k] = 0;
      for (int j = 0; j < n; j++)
        a[i][j] -= a[k][j] * factor;
    }
  }
}

int main(void) {
  enum { Order = 800 };
  static double *rows[Order];
  size_t count = (size_t)Order * Order;
  RANDOM(double, a, count, 1);
  for (size_t i = 0; i < Order; i++) {
    rows[i] = a + i * Order;
    rows[i][i] += Order;
  }
  MEASURE(invert(rows, unknown(Order)), a, count * sizeof *a);
}
