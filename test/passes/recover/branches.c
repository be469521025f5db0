// Jumps within a body become nested conditions.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

#include "../schedule/Inputs/data.h"

// Each case keeps its own store, and one falls through.
// CHECK-LABEL: func internal @with_switch.nest(
//       CHECK:   affine.for %i
//       CHECK:     scf.if
//       CHECK:       affine.store %{{.+}}, %b{{.*}}[%i]
//       CHECK:   } original {
KERNEL with_switch(int n, float *a, float *b) {
  for (int i = 0; i < n; i++)
    switch ((int)(a[i] * 4)) {
    case -1:
    case 3:
      a[i] = 0.25f;
      break;
    case 1:
      b[i] += a[i];
      __attribute__((fallthrough));
    case 2:
      b[i] *= 2;
      break;
    default:
      a[i] = -a[i];
    }
}

// A continue on the counter is affine, and one on the data is not.
// CHECK-LABEL: func internal @with_continue.nest(
//       CHECK:   affine.for %i
//       CHECK:     affine.if
//       CHECK:       scf.if
//       CHECK:         affine.store
KERNEL with_continue(int n, float *a, float *b) {
  for (int i = 0; i < n; i++) {
    if (i % 3 == 0)
      continue;
    if (a[i] < 0)
      continue;
    b[i] += a[i];
  }
}

// A loop and a branch can both be spelled with goto.
// CHECK-LABEL: func internal @with_goto.nest(
//       CHECK:   affine.for
//       CHECK:     scf.if
//       CHECK:       affine.store
KERNEL with_goto(int n, float *a, float *b) {
  int i = 0;
test:
  if (i >= n)
    return;
  if (a[i] > b[i])
    goto next;
  b[i] -= a[i];
next:
  i++;
  goto test;
}

// A jump into the body gives the loop two entries.
//   CHECK-NOT: func internal @into_the_body.nest
KERNEL into_the_body(int n, float *a, float *b) {
  int i = 0;
  if (n & 1)
    goto middle;
  for (; i < n; i++) {
    a[i] += 1;
  middle:
    b[i] += a[i];
  }
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    float *a = newFloats(n), *b = newFloats(n);
    with_switch(n, a, b);
    with_continue(n, a, b);
    with_goto(n, a, b);
    into_the_body(n, a, b);
    printDigest("a", a, n);
    printDigest("b", b, n);
  }
}
