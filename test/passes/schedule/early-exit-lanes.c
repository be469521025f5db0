// An outer loop runs in lanes around an inner one that each lane leaves early.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - | FileCheck %s

// Without folded exits there is nothing to vectorize.
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -fdspc-disable=fold-exits --emit=scheduled %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=vector.store
// OFF: llvm.func @escape_times

#include "Inputs/data.h"

// Each lane has its own flag.
// CHECK-LABEL: func internal @escape_times.nest(
//       CHECK:   affine.for {{.+}} iter_args({{.+}}) -> ({{.*}}vector<{{[0-9]+}}xi1>
//       CHECK:   } {spec.alive
//       CHECK:   vector.store
KERNEL escape_times(int n, int limit, int *times, float *re, float *im) {
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0, cx = re[i], cy = im[i];
    int k;
    for (k = 0; k < limit; k++) {
      if (x * x + y * y > 4)
        break;
      float next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    times[i] = k;
  }
}

// An exit from the loop itself decides whether the next lane runs at all.
// CHECK-LABEL: func internal @halve_until_large.nest(
//   CHECK-NOT:   vector<
KERNEL halve_until_large(int n, float *a) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 0.9f)
      break;
    a[i] *= 0.5f;
  }
}

__attribute__((optnone)) int main(void) {
  for (int n = 0; n < 150; n++) {
    float *re = newFloats(n), *im = newFloats(n);
    int *times = newFloats(n);
    halve_until_large(n, re);
    escape_times(n, n % 40, times, re, im);
    printDigest("times", times, n);
  }
}
