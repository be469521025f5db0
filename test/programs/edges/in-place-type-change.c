// Ints in allocated memory are read before floats take their place.
#include <stdio.h>
#include <stdlib.h>
enum { N = 128 };
float w[N][N];
// Row i of out lies on row i - 1 of in, which is no longer needed.
__attribute__((noinline)) void project(float *out, const int *in, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < n; k++)
        s += in[i * n + k] * w[k][j];
      out[i * n + j] = s;
    }
}
int main(void) {
  volatile int n = N;
  void *memory = malloc(sizeof(int) * (N + 1) * N);
  int *in = (int *)memory + N;
  for (int i = 0; i < N * N; i++)
    in[i] = i % 7, w[i / N][i % N] = i % 3;
  float *volatile out = memory;
  project(out, in, n);
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    sum += out[i] * (i % 11);
  printf("%.1f\n", sum);
  free(memory);
}
