// A loop with a count and an early exit runs to its count, idle after the exit.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Switched off, none of these loops is affine.
// RUN: dspc -O3 --emit=affine -fdspc-disable=fold-exits %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=affine.for
// OFF: llvm.func @with_break

#include "../schedule/Inputs/data.h"

// Nothing is read once the loop is idle, and the counter survives the break.
// CHECK-LABEL: func internal @with_break.nest(
//       CHECK:   affine.for %i = 0 to %n{{.*}} iter_args(%[[ALIVE:[a-z0-9]+]] = %true
//       CHECK:     scf.if %[[ALIVE]]
//       CHECK:       affine.load %a{{.*}}[%i]
//       CHECK:   } {spec.alive = 0 : i64}
__attribute__((noinline)) int with_break(int n, float *a) {
  int i;
  for (i = 0; i < n; i++) {
    if (a[i] > 2)
      break;
    a[i] *= 0.5f;
  }
  return i;
}

// Each of three exits has its own value.
// CHECK-LABEL: func internal @with_returns.nest(
//       CHECK:   affine.for %i = 0 to %n
//       CHECK:   } {spec.alive
__attribute__((noinline)) float with_returns(int n, float *a) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    if (a[i] > 2)
      return sum;
    sum += a[i];
    if (sum < -1.5f)
      return (float)i;
  }
  return -sum;
}

// A jump out of two loops idles both.
// CHECK-LABEL: func internal @out_of_two_loops.nest(
//       CHECK:   affine.for
//       CHECK:     affine.for
//       CHECK:     } {spec.alive
//       CHECK:   } {spec.alive
__attribute__((noinline)) int out_of_two_loops(int rows, float a[][8]) {
  int i, j = -1;
  for (i = 0; i < rows; i++)
    for (j = 0; j < 8; j++) {
      if (a[i][j] > 2)
        goto found;
      a[i][j] -= 0.125f;
    }
  return -j;
found:
  return 100 * i + j;
}

// One half of the condition counts, and the other is an early exit.
// CHECK-LABEL: func internal @in_condition.nest(
//       CHECK:   affine.for %{{.+}} = 0 to %n
//       CHECK:   } {spec.alive
__attribute__((noinline)) int in_condition(int n, float *a) {
  int i = 0;
  while (i < n && a[i] <= 2)
    i++;
  return i;
}

// Without a count there is nothing to run to.
//   CHECK-NOT: func internal @only_sentinel.nest
__attribute__((noinline)) int only_sentinel(float *a) {
  int i = 0;
  while (a[i] <= 2)
    i++;
  return i;
}

// The exit comes in each iteration, and in none.
__attribute__((optnone)) int main(void) {
  for (int n = 0; n < 35; n++)
    for (int stop = 0; stop <= n; stop++) {
      float *a = newFloats(n + 1);
      a[stop] = 3;
      printf("%d ", with_break(n, a));
      printf("%a ", with_returns(n, a));
      printf("%d ", out_of_two_loops(n / 8, (void *)a));
      printf("%d %d ", in_condition(n, a), only_sentinel(a));
      printDigest("a", a, n);
    }
}
