// A clamped subscript is an access for each piece, and borders are split off.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - \
// RUN:   | FileCheck %s --check-prefix=SPLIT

// Switched off, the blur has no part that is free of tests.
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -fdspc-disable=split-borders --emit=scheduled %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF
// OFF-LABEL: func internal @blur.nest(
//   OFF-NOT:   vector.load %from
// OFF-LABEL: func internal @repeat_last.nest(

#include "../schedule/Inputs/data.h"

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

// Between its borders, the blur runs in vectors.
// CHECK-LABEL: func internal @blur.nest(
//   CHECK-NOT:   spec.may_access
//       CHECK:   affine.if
//  CHECK-NEXT:     affine.load %from
//   CHECK-NOT:   spec.may_access
// SPLIT-LABEL: func internal @blur.nest(
//       SPLIT:   affine.for {{.+}} = 0 to 7 {{.+}} -> (vector<
//   SPLIT-NOT:     affine.if
//       SPLIT:     vector.load %from
// SPLIT-LABEL: func internal @repeat_last.nest(
KERNEL blur(int n, float *to, float *from) {
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = -3; k <= 3; k++)
      sum += from[min(max(x + k, 0), n - 1)];
    to[x] += sum;
  }
}

// A single minimum has two pieces.
// CHECK-LABEL: func internal @repeat_last.nest(
//       CHECK:   affine.if
//   CHECK-DAG:     affine.load %from{{.*}}[%i]
//   CHECK-DAG:     affine.load %from{{.*}}[symbol(%last{{.*}})]
KERNEL repeat_last(int n, int last, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[min(i, last)];
}

// A clamp of data has no affine pieces.
// CHECK-LABEL: func internal @clamped_data.nest(
//   CHECK-NOT:   affine.if
//       CHECK:   spec.may_access
KERNEL clamped_data(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] = from[min(max((int)(to[i] * 9), 0), n - 1)];
}

// In the shortest arrays the borders meet.
__attribute__((optnone)) int main(void) {
  for (int n = 0; n < 150; n++) {
    float *to = newFloats(n), *from = newFloats(n);
    blur(n, to, from);
    repeat_last(n, n * 7 % 11, to, from);
    printDigest("affine", to, n);
    clamped_data(n, to, from);
    printDigest("data", to, n);
  }
}
