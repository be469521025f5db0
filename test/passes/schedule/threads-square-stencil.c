// The tiles of a wavefront stay narrow enough for isl to write it out quickly.
// RUN: dspc -O2 -fparallelize -Rpass=dspc -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-DAG: tiled loop 'i' by 32
// CHECK-DAG: shared loop 'steps' among threads

void relax(int steps, int n, float *a, float *b) {
  while (steps--) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1] +
                       a[(i - 1) * n + j] + a[(i + 1) * n + j];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = b[i * n + j - 1] + b[i * n + j + 1] +
                       b[(i - 1) * n + j] + b[(i + 1) * n + j];
  }
}
