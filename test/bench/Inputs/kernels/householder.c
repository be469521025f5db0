// Householder QR of a matrix that is stored by columns, as in LAPACK.

#include "harness.h"

#include <math.h>

KERNEL factorize(int m, int n, double *a, int lda) {
  for (int k = 0; k < n; k++) {
    double *v = a + k * lda, norm = 0;
    for (int i = k; i < m; i++)
      norm += v[i] * v[i];
    norm = copysign(sqrt(norm), v[k]);
    v[k] += norm;
    double beta = 1 / (norm * v[k]);
    for (int j = k + 1; j < n; j++) {
      double *column = a + j * lda, dot = 0;
      for (int i = k; i < m; i++)
        dot += v[i] * column[i];
      dot *= beta;
      for (int i = k; i < m; i++)
        column[i] -= dot * v[i];
    }
  }
}

int main(void) {
  int m = unknown(900), n = unknown(600);
  size_t count = (size_t)m * n;
  RANDOM(double, a, count, 1);
  MEASURE(factorize(m, n, a, m), a, count * sizeof *a);
}
