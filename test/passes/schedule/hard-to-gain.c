// Nests on which the search must not take the first thing that it finds.
// RUN: dspc -O3 -march=x86-64-v3 -Rpass=dspc -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: dspc -O3 --emit=affine %s -o - | FileCheck %s

// With only `j` outermost, the second sum would be as sequential as before.
void factor(int n, double a[n][n]) {
  // REMARK: :[[@LINE+1]]:3: remark: tiled loop 'i'
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

// Only the first remainder becomes part of a domain; more would stall isl.
// CHECK-LABEL: func internal @sieve.nest
//       CHECK:   affine.if
//   CHECK-NOT:   affine.if
//       CHECK:   original
void sieve(int n, int a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if ((i + j) % 5 == 0)
        if ((i + 2 * j) % 17 != 0)
          if ((3 * i + j) % 19 != 0)
            a[i][j] = 0;
}
