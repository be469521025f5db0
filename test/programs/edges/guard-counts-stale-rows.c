// The first row holds the number of rows, and the nest lowers it to the table's true length.
#include <stdio.h>
#include <stdlib.h>

enum { N = 256 };
int weights[N], data[N], more[N];

__attribute__((noinline)) void one_table(int **out, int *rows, int n,
                                         int taps) {
  for (int r = 0; r < *rows; r++)
    for (int i = 0; i < n; i++) {
      int s = 1;
      for (int k = 0; k < taps; k++)
        s += weights[k] * weights[k + r] * i;
      out[r][i] = s;
    }
}

__attribute__((noinline)) void two_tables(int **copy, int **out, int *rows,
                                          int n, int taps) {
  for (int r = 0; r < *rows; r++)
    for (int i = 0; i < n; i++) {
      int s = 1;
      for (int k = 0; k < taps; k++)
        s += weights[k] * weights[k + r] * i;
      copy[r][i] = s;
      out[r][i] = s;
    }
}

int main(void) {
  volatile int n = N, taps = 64;
  int **volatile out = malloc(sizeof *out),
                 **volatile copy = malloc(sizeof *copy);
  int *volatile rows = data;
  out[0] = data, copy[0] = more;
  data[0] = 1 << 28;
  one_table(out, rows, n, taps);
  printf("%d\n", data[0]);
  data[0] = 1 << 28;
  two_tables(copy, out, rows, n, taps);
  printf("%d %d\n", data[0], more[N - 1]);
  free(out), free(copy);
}
