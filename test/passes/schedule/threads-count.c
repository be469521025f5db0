// Small problems start no thread, and large ones as many as OMP_NUM_THREADS says.
// RUN: dspc -O3 -fparallelize -c %s -o %t.o
// RUN: dspc -fparallelize %t.o -o %t
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s

// CHECK:      errno 77, small: Threads: 1
// CHECK-NEXT: errno 77, large: Threads: 3

#include "Inputs/data.h"

#include <errno.h>
#include <string.h>

KERNEL multiply(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static void run(const char *name, int n) {
  void *c = newFloats(n * n), *a = newFloats(n * n);
  errno = 77;
  multiply(n, c, a, a);
  printf("errno %d, ", errno);
  FILE *status = fopen("/proc/self/status", "r");
  for (char line[256]; fgets(line, sizeof line, status);)
    if (strstr(line, "Threads:") == line)
      printf("%s: %s", name, line);
  fclose(status);
}

int main(int argc, char **argv) {
  run("small", 24 * argc);
  run("large", 300 * argc);
}
