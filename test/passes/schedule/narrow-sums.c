// Products of 16-bit numbers are added two iterations at a time.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -S %s -o - | FileCheck %s --check-prefix=CODE

#include "Inputs/data.h"

#include <stdint.h>

// CHECK-LABEL: llvm.func internal @filter.nest
//       CHECK:   affine.for {{.*}} step 2 iter_args
//  CODE-LABEL: {{^}}filter.nest.fast:
//        CODE:   vpbroadcastd
//        CODE:   vpmaddwd
KERNEL filter(int n, int taps, int16_t *y, const int16_t *x, const int16_t *h) {
  for (int i = 0; i < n; i++) {
    uint32_t sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] * h[k];
    int scaled = (int)sum >> 14;
    y[i] = (int16_t)(scaled > 32767    ? 32767
                     : scaled < -32768 ? -32768
                                       : scaled);
  }
}

// These factors do not fit 16 bits with a sign.
// CHECK-LABEL: llvm.func internal @filterUnsigned.nest
//   CHECK-NOT:   step 2 iter_args
//       CHECK: } original {
KERNEL filterUnsigned(int n, int taps, uint32_t *y, const uint16_t *x,
                      const int16_t *h) {
  for (int i = 0; i < n; i++) {
    uint32_t sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] * h[k];
    y[i] = sum;
  }
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *y = newFloats(n), *x = newFloats(n), *h = newFloats(n);
    filter(2 * n - n / 2, n / 2, y, x, h);
    printDigest("signed", y, n);
    filterUnsigned(n, n, y, x, h);
    printDigest("unsigned", y, n);
  }
}
