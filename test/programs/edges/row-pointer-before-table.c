// The pointer to a row is read only if some lane needs that row.
#include <stdio.h>
#include <sys/mman.h>
enum { N = 70 };
float data[3][N][N];
__attribute__((noinline)) void update(int n, float **a, float **b, float **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < n; k++)
        s += a[i][k] * b[k][j];
      if (j < i)
        s -= a[i - 1][j];
      c[i][j] = s;
    }
}
int main(void) {
  char *pages =
      mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, 4096, PROT_NONE);
  float **volatile a = (float **)(pages + 4096), **b = a + N, **c = b + N;
  for (int i = 0; i < N; i++) {
    a[i] = data[0][i], b[i] = data[1][i], c[i] = data[2][i];
    for (int j = 0; j < N; j++)
      a[i][j] = (i + j) % 7, b[i][j] = i * j % 3;
  }
  volatile int n = N;
  update(n, a, b, c);
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    sum += c[i / N][i % N] * (i % 11);
  printf("%.1f\n", sum);
}
