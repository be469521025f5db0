// Arrays get their dimensions back.
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Rows of a fixed size give a constant stride, and need no test.
// CHECK-LABEL: func internal @fixed_rows.nest
//   CHECK-NOT:   spec.require
//       CHECK:   affine.store %{{.+}}[%i, %j + 1] : memref<?x?xf32, strided<[40, 1]>>
void fixed_rows(float a[][40]) {
  for (int i = 0; i < 30; i++)
    for (int j = 0; j < 39; j++)
      a[i][j + 1] = 1;
}

// Each level of a variable-length array is a dimension.
// CHECK-LABEL: func internal @variable_length.nest
//       CHECK:   affine.store %{{.+}}[%i, %j, %k] : memref<?x?x?xf64, strided<[?, ?, 1]>>
void variable_length(int l, int m, int n, double a[l][m][n]) {
  for (int i = 0; i < l; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        a[i][j][k] = 1;
}

// What multiplies a counter is a stride. Nothing says that j stays below it, so
// the guard does.
// CHECK-LABEL: func internal @flattened.nest
//       CHECK:   %[[N:.+]] = arith.index_cast %n :
//       CHECK:   %[[A:.+]] = spec.view %a[%c0, %c0] to {{.+}} by [%[[N]], %c1]
//       CHECK:   %[[OK:.+]] = spec.distinct %[[A]]
//  CHECK-NEXT:   spec.require %[[OK]], "the rows of 'a' do not overlap"
//       CHECK:   affine.store %{{.+}}, %[[A]][%i, %j]
void flattened(int rows, int columns, int n, float *a) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      a[i * n + j] = 1;
}

// Neighbours share a view, which reaches below the pointer. Rows that are only
// read may overlap.
// CHECK-LABEL: func internal @neighbours.nest
//       CHECK:   %[[A:.+]] = spec.view %a[%c-1, %c0]
//   CHECK-NOT:   spec.distinct
//       CHECK:   affine.load %[[A]][%i - 1, %j]
//  CHECK-NEXT:   affine.load %[[A]][%i, %j + 1]
float neighbours(int rows, int n, float *a) {
  float sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++)
      sum += a[(i - 1) * n + j] * a[i * n + j + 1];
  return sum;
}

// A test of the counters is affine; a test of the data stays as it is.
// CHECK-LABEL: func internal @conditions.nest
//       CHECK:   affine.if #{{.+}}(%i, %j)
//       CHECK:     arith.cmpf olt
//  CHECK-NEXT:     scf.if
//  CHECK-NEXT:       affine.store
//       CHECK: } original {
void conditions(float a[][40]) {
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 40; j++)
      if (j <= i)
        if (a[i][j] < 0)
          a[i][j] = 0;
}
