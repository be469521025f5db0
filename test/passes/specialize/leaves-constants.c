// A recursion that changes the constant gains in its outermost call alone.
// RUN: dspc -O2 -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not='remark: cloned'
// CHECK: it calls itself with other values, so only the outermost call would gain

__attribute__((noinline)) void halve(float *a, int n, int step) {
  for (int i = 0; i < n; i++)
    a[i * step] /= 2;
  if (n > 1) {
    halve(a, n / 2, 2 * step);
    halve(a + step, n / 2, 2 * step);
  }
}

void start(float *a, int n) { halve(a, n, 1); }
