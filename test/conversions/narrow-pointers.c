// On a 32-bit target the specialized code counts and addresses in 32 bits, and
// its guard compares ranges in 64.
// RUN: dspc --target=i686-linux-gnu -msse2 -O3 -fdspc-force --emit=lowered %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='to i128'
// CHECK-LABEL: llvm.func internal @column_sums.nest.fast
//       CHECK:   %[[ADDRESS:.+]] = llvm.ptrtoint %{{.+}} : !llvm.ptr to i32
//       CHECK:   llvm.zext %[[ADDRESS]] : i32 to i64
//   CHECK-NOT:   (!llvm.ptr, i64)
//       CHECK:   llvm.getelementptr %{{.+}} : (!llvm.ptr, i32) -> !llvm.ptr, f32
//   CHECK-NOT:   (!llvm.ptr, i64)

void column_sums(int n, float *sums, float a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[i][j];
}
