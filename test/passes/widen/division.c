// Division and remainder by a constant are affine, and round as in C.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

#include "../schedule/Inputs/data.h"

// A counter from 0 is never negative, so rounding down is right.
// CHECK-LABEL: func internal @of_counter.nest(
//       CHECK:   affine.load %from{{.*}}[%i floordiv 3]
//       CHECK:   affine.load %from{{.*}}[%i mod 5]
KERNEL of_counter(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[i / 3] - from[i % 5];
}

// A negative dividend rounds up, which takes a second piece.
// CHECK-LABEL: func internal @negative_quotient.nest(
//       CHECK:   affine.if
//  CHECK-NEXT:     affine.load %from{{.*}}floordiv 4
//       CHECK:   } else {
//  CHECK-NEXT:     affine.load %from{{.*}}floordiv 4
KERNEL negative_quotient(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[(i - 21) / 4];
}

// Its remainder is negative too.
// CHECK-LABEL: func internal @negative_remainder.nest(
//   CHECK-NOT:   spec.may_access
//       CHECK:   affine.load %from
//   CHECK-NOT:   spec.may_access
KERNEL negative_remainder(int n, int start, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[(start + i) % 7];
}

// A divisor that moves is not affine.
// CHECK-LABEL: func internal @by_counter.nest(
//       CHECK:   spec.may_access
KERNEL by_counter(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[n / (i + 1)];
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    for (int start = -30; start <= 10; start += 5) {
      float *to = newFloats(n), *from = newFloats(n);
      of_counter(n, to, from);
      negative_quotient(n, to, from);
      negative_remainder(n, start, to, from);
      by_counter(n, to, from);
      printDigest("to", to, n);
    }
  }
}
