// An index that wraps around a buffer becomes affine, in pieces if need be.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Switched off, such an index is carried along like data.
// RUN: dspc -O3 --emit=affine -fdspc-disable=unwrap-counters %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF
// OFF-LABEL: func internal @masked.nest(
//       OFF:   spec.may_access
// OFF-LABEL: func internal @remainder_of_length.nest(
//       OFF:   spec.may_access

#include "../schedule/Inputs/data.h"

// A mask is a remainder by a constant.
// CHECK-LABEL: func internal @masked.nest(
//       CHECK:   affine.load %ring{{.*}}[({{.+}}) mod 128]
KERNEL masked(int n, int at, float *to, float *ring) {
  for (int i = 0; i < n; i++) {
    to[i] += ring[at];
    at = (at + 1) & 127;
  }
}

// With a run-time length, there is an access before the wrap and one after it.
// CHECK-LABEL: func internal @remainder_of_length.nest(
//       CHECK:   affine.if
//  CHECK-NEXT:     affine.load %ring
//       CHECK:   } else {
//  CHECK-NEXT:     affine.load %ring
KERNEL remainder_of_length(int length, int at, float *to, float *ring) {
  for (int i = 0; i < length; i++) {
    to[i] += ring[at];
    at = (at + 1) % length;
  }
}

// A test and a reset come to the same.
// CHECK-LABEL: func internal @reset_at_end.nest(
//       CHECK:   affine.if
//  CHECK-NEXT:     affine.load %ring
//       CHECK:   } else {
//  CHECK-NEXT:     affine.load %ring
KERNEL reset_at_end(int length, int at, float *to, float *ring) {
  for (int i = 0; i < length; i++) {
    to[i] += ring[at];
    if (++at == length)
      at = 0;
  }
}

// A delay line is read backwards.
// CHECK-LABEL: func internal @counting_down.nest(
//       CHECK:   affine.if
//  CHECK-NEXT:     affine.load %ring{{.*}}[-%i
//       CHECK:   } else {
//  CHECK-NEXT:     affine.load %ring{{.*}}[-%i
KERNEL counting_down(int length, int at, float *to, float *ring) {
  for (int i = 0; i < length; i++) {
    to[i] += ring[at];
    if (--at < 0)
      at = length - 1;
  }
}

// A reset that the data decides follows no formula.
// CHECK-LABEL: func internal @reset_by_data.nest(
//       CHECK:   spec.may_access
//  CHECK-NEXT:     llvm.load
KERNEL reset_by_data(int n, int at, float *to, float *ring) {
  for (int i = 0; i < n; i++) {
    to[i] += ring[at];
    at = to[i] < 0 ? 0 : at + 1;
  }
}

// The largest unsigned limit is never passed, although one more than it is 0.
// CHECK-LABEL: func internal @unsigned_limit.nest(
//       CHECK:   spec.may_access
KERNEL unsigned_limit(int n, unsigned limit, float *to, float *ring) {
  for (int j = 0; j < 3; j++) {
    unsigned at = 0;
    for (int i = 0; i < n; i++) {
      to[i] += ring[at];
      at = at > limit ? 0 : at + 1;
    }
  }
}

// The index starts at each place, and just outside the ring.
__attribute__((optnone)) int main(void) {
  for (int length = 1; length < 40; length++)
    for (int at = -2; at < length + 2; at++) {
      float *to = newFloats(length), *ring = newFloats(150);
      masked(length, 100 + at, to, ring);
      remainder_of_length(length, at, to, ring);
      reset_at_end(length, at, to, ring);
      counting_down(length, at, to, ring);
      reset_by_data(length, at, to, ring);
      unsigned_limit(length, at, to, ring);
      printDigest("to", to, length);
    }
}
