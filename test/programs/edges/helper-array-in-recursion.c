// A helper's local array is no part of each frame of a recursive caller.
#include <stdio.h>
enum { N = 4096, K = 16 };
float x[2][N + K], h[K], y[2][N];
void mirror(float *out, const float *in, int n, int taps) {
  float line[N];
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * in[i + k];
    line[i] = s;
  }
  for (int i = 0; i < n; i++)
    out[i] = line[n - 1 - i];
}
double descend(int depth, int rows, int n, int taps) {
  if (depth == 0)
    return 0;
  for (int r = 0; r < rows; r++)
    mirror(y[r], x[r], n, taps);
  double own = y[1][depth % n];
  return own + descend(depth - 1, rows, n, taps);
}
int main(void) {
  volatile int rows = 2, n = 64, taps = K;
  for (int i = 0; i < N; i++)
    x[0][i] = x[1][i] = i % 7, h[i % K] = i % 3;
  printf("%.1f\n", descend(2000, rows, n, taps));
}
