// A start that must lie in a small ring is no special size of the loop.
// RUN: dspc -O2 --emit=affine %s -o - | FileCheck %s

// CHECK-LABEL: func internal @add_ring.nest
// CHECK: affine.load %ring{{.*}} mod 16]
void add_ring(int n, int at, float *to, const float *ring) {
  for (int i = 0; i < n; i++) {
    to[i] += ring[at];
    at = (at + 1) & 15;
  }
}
