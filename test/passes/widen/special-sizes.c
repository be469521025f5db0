// A guard may rule out wrapping, but not by leaving only short loops.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

#include "../schedule/Inputs/data.h"

// The subscript wraps after 65536 iterations, which leaves plenty.
// CHECK-LABEL: func internal @wraps_late.nest(
//   CHECK-NOT:   spec.may_access
//       CHECK:   affine.load %from
//   CHECK-NOT:   spec.may_access
KERNEL wraps_late(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[(unsigned short)i];
}

// This one overflows in the fifth, so the access is approximated instead.
// CHECK-LABEL: func internal @wraps_early.nest(
//       CHECK:   affine.for %i = 0 to %n
//       CHECK:     spec.may_access
KERNEL wraps_early(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[(unsigned)i * 1000000007U >> 26];
}

__attribute__((optnone)) int main(void) {
  for (int n = 1; n < 200000; n *= 5) {
    float *to = newFloats(n), *from = newFloats(n);
    wraps_late(n, to, from);
    wraps_early(n, to, from);
    printDigest("to", to, n);
  }
}
