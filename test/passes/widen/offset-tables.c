// An offset from a table becomes a dimension, and a pointer that moves by
// tiles or under a test gets a formula.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 --dspc-max-versions=0 --emit=affine %s -o %t.mlir
// RUN: dspc-opt %t.mlir | FileCheck %s
// RUN: dspc -O2 -fdspc-disable=offset-tables --emit=affine %s -o - | not grep spec.offsets

#include "../normalize/Inputs/kernels.h"

// CHECK-LABEL: func internal @neighbours.nest
//       CHECK: %[[BASE:.+]] = spec.offsets %{{.+}} by %{{.+}} : si32
//       CHECK: %[[VIEW:.+]] = spec.view %[[BASE]]
//       CHECK: spec.disjoint {{.*}}%[[VIEW]]
//       CHECK: affine.for %[[I:.+]] = 0
//       CHECK:   affine.for %[[K:.+]] = 0
//       CHECK:     affine.load %[[VIEW]][%[[K]], %[[I]]]
KERNEL(neighbours) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += t[k] * a[i + at[k]];
    c[i] = sum;
  }
}

// CHECK-LABEL: func internal @chosen_rows.nest
//       CHECK: spec.offsets %{{.+}} : ui8
//   CHECK-NOT: spec.may_access
//       CHECK: } original
KERNEL(chosen_rows) {
  const unsigned char *row = (const unsigned char *)at;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      c[i * m + k] = a[row[i] * (m % 32) + k];
}

// Two entries may be the same, so these stores keep their order.
// CHECK-LABEL: func internal @written.nest
//       CHECK: spec.offsets
//       CHECK: spec.may_access writes
KERNEL(written) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      c[at[i] + k] = c[at[i] + k] / 2 + a[i + k];
}

// Reading the table would cost the guard as much as the loop.
// CHECK-LABEL: func internal @gather.nest
//   CHECK-NOT: spec.offsets
//       CHECK: spec.may_access
KERNEL(gather) {
  for (int i = 0; i < n; i++)
    c[i] = a[at[i]];
}

// CHECK-LABEL: func internal @by_tiles.nest
//   CHECK-NOT: spec.may_access
//       CHECK: } original
KERNEL(by_tiles) {
  for (int i = 0; i < n; i++) {
    const float *x = a + i;
    for (int k0 = 0; k0 < m; k0 += 8)
      for (int k = k0; k < (m < k0 + 8 ? m : k0 + 8); k++)
        c[i] += *x++ * t[k];
  }
}

// CHECK-LABEL: func internal @under_a_test.nest
//   CHECK-NOT: spec.may_access
//       CHECK: } original
KERNEL(under_a_test) {
  for (int i = 0; i < n; i++) {
    const float *x = a;
    for (int k = 0; k < n; k++)
      if (k >= i && k < i + m)
        c[i] += *x++ * t[k];
  }
}

// Here it moves in every other iteration.
// CHECK-LABEL: func internal @with_gaps.nest
//       CHECK: spec.may_access
KERNEL(with_gaps) {
  for (int i = 0; i < n; i++) {
    const float *x = a;
    for (int k = 0; k < m; k++)
      if (k % 2 == 1)
        c[i] += *x++ * t[k];
  }
}

KERNELS(neighbours, chosen_rows, written, gather, by_tiles, under_a_test,
        with_gaps)
