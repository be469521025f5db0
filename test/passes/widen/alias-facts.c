// What C promises about aliasing is not tested again.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Without strict aliasing, types promise nothing.
// RUN: dspc -O3 -fno-strict-aliasing --emit=affine %s -o - | FileCheck %s --check-prefix=LAX
// LAX-LABEL: func internal @size_in_memory.nest(
//       LAX:   spec.disjoint
// LAX-LABEL: func internal @different_types.nest(

#include "../schedule/Inputs/data.h"

// No int may be read from where a float has been stored.
// CHECK-LABEL: func internal @size_in_memory.nest(
//   CHECK-NOT:   spec.disjoint
//       CHECK:   affine.for
KERNEL size_in_memory(int *n, float *to) {
  for (int i = 0; i < *n; i++)
    to[i] *= 3;
}

// But a float may be stored where an int has been read.
// CHECK-LABEL: func internal @different_types.nest(
//       CHECK:   spec.require %{{.+}}, "'from' and 'to' do not overlap"
KERNEL different_types(int n, float *to, int *from) {
  for (int i = 0; i < n; i++)
    to[i] += (float)(from[i] & 7);
}

// One restrict is enough for a pair.
// CHECK-LABEL: func internal @restricted.nest(
//   CHECK-NOT:   spec.disjoint
//       CHECK:   affine.for
KERNEL restricted(int n, float *restrict to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[i];
}

// A byte may be part of anything.
// CHECK-LABEL: func internal @through_bytes.nest(
//       CHECK:   spec.require %{{.+}}, "'from' and 'to' do not overlap"
KERNEL through_bytes(int n, float *to, unsigned char *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[i];
}

// Types that differ only in their sign may alias.
// CHECK-LABEL: func internal @other_sign.nest(
//       CHECK:   spec.require %{{.+}}, "'from' and 'to' do not overlap"
KERNEL other_sign(int n, unsigned *to, int *from) {
  for (int i = 0; i < n; i++)
    to[i] ^= from[i];
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    float *a = newFloats(n);
    int *b = newFloats(n + 1);
    size_in_memory(&n, a);
    different_types(n, a, b);
    restricted(n, a, newFloats(n));
    through_bytes(n, a, (unsigned char *)b);
    through_bytes(n, a, (unsigned char *)a);
    other_sign(n, (unsigned *)b + 1, b);
    printDigest("a", a, n);
    printDigest("b", b, n);
  }
}
