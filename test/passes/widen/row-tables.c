// A table of row pointers is a two-dimensional array.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Switched off, no view has rows.
// RUN: dspc -O3 --emit=affine -fdspc-disable=row-tables %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not='spec.view rows'
// OFF: llvm.func @down_columns

#include "../schedule/Inputs/data.h"

// Only the rows that are written have to be distinct.
// CHECK-LABEL: func internal @down_columns.nest(
//   CHECK-DAG:   %[[FROM:.+]] = spec.view rows %from
//   CHECK-DAG:   %[[TO:.+]] = spec.view rows %to
//   CHECK-NOT:   spec.distinct %[[FROM]]
//       CHECK:   spec.distinct %[[TO]]
//       CHECK:   spec.disjoint %[[FROM]], %[[TO]]
//       CHECK:   affine.load %[[FROM]][%y, %x + 1]
//       CHECK:   affine.store %{{.+}}, %[[TO]][%y, %x]
KERNEL down_columns(int n, float **to, float **from) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      to[y][x] = from[y][x + 1] * 0.5f + to[y][x];
}

// A table that the nest changes cannot be tested beforehand.
//   CHECK-NOT: spec.view rows
KERNEL swaps_rows(int n, float **rows) {
  for (int y = 1; y < n; y++) {
    float *above = rows[y - 1];
    rows[y - 1] = rows[y];
    rows[y] = above;
    for (int x = 0; x < n; x++)
      rows[y][x] += rows[y - 1][x];
  }
}

// Rows lie apart, overlap, and are all the same.
__attribute__((optnone)) int main(void) {
  down_columns(0, NULL, NULL);
  FOR_EACH_SIZE(n) {
    for (int pitch = n + 1; pitch >= 0; pitch -= (n + 1) / 2) {
      float *a = newFloats(n * (n + 1)), *b = newFloats(n * (n + 1));
      float *to[n], *from[n];
      for (int y = 0; y < n; y++)
        to[y] = a + y * pitch, from[y] = b + (n - 1 - y) * pitch;
      down_columns(n, to, from);
      down_columns(n, to, to);
      swaps_rows(n, to);
      printDigest("a", a, n * (n + 1));
    }
  }
}
