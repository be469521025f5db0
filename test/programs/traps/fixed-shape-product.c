/* Checks that array shapes and the matrix-product pattern are recovered from pointers to fixed-size rows (all values exact). */
#include <stdio.h>

enum { M = 66, K = 70, P = 74 };
static double gain[M][K], signal[K][P], mixed[M][P];

static void mix(double out[restrict M][P], double g[restrict M][K],
                double s[restrict K][P]) {
  for (int ch = 0; ch < M; ch++)
    for (int t = 0; t < P; t++) {
      double level = 0;
      for (int in = 0; in < K; in++)
        level += g[ch][in] * s[in][t];
      out[ch][t] = level;
    }
}

int main(void) {
  unsigned sum = 0;
  for (int k = 0; k < K; k++) {
    for (int m = 0; m < M; m++)
      gain[m][k] = (m * 5 + k * k) % 13;
    for (int p = 0; p < P; p++)
      signal[k][p] = (k * 3 + p * 7) % 17;
  }
  mix(mixed, gain, signal);
  for (int m = 0; m < M; m++)
    for (int p = 0; p < P; p++)
      sum = sum * 31u + (unsigned)mixed[m][p];
  printf("%u\n", sum);
  return 0;
}
