// Calls of libm stay in affine loops, and leave errno as they would have.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - \
// RUN:   | FileCheck %s --check-prefix=VECTOR

// Switched off, each call keeps its loop out.
// RUN: dspc -O3 --emit=affine -fdspc-disable=model-calls %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=affine.for
// OFF: llvm.func @roots

#include "../schedule/Inputs/data.h"
#include <errno.h>
#include <math.h>

// All square roots fail alike, so they may run side by side.
//  CHECK-LABEL: func internal @roots.nest(
//        CHECK:   spec.sqrt %{{.+}} by @sqrtf : f32
// VECTOR-LABEL: func internal @roots.nest(
//       VECTOR:   spec.sqrt %{{.+}} by @sqrtf : vector<
KERNEL roots(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] = sqrtf(from[i]);
}

// A root that is skipped must not set errno.
// CHECK-LABEL: func internal @roots_of_positives.nest(
//       CHECK:   scf.if
//       CHECK:     spec.sqrt
KERNEL roots_of_positives(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    if (from[i] > 0)
      to[i] += sqrtf(from[i]);
}

// A logarithm can fail in two ways, so the last failure has to stay the last.
// CHECK-LABEL: func internal @logarithms.nest(
//       CHECK:   spec.may_access writes
//  CHECK-NEXT:     llvm.call @logf
KERNEL logarithms(int n, float to[][8], float from[][8]) {
  for (int j = 0; j < 8; j++)
    for (int i = 0; i < n; i++)
      to[i][j] = logf(from[i][j]);
}

// Beside another function, the order of a root matters too.
// CHECK-LABEL: func internal @root_and_logarithm.nest(
//   CHECK-NOT:   spec.sqrt
//       CHECK:   spec.may_access writes
//  CHECK-NEXT:     llvm.call @sqrtf
KERNEL root_and_logarithm(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] = sqrtf(from[i]) + logf(fabsf(from[i]));
}

// The guard tests that the loop does not read errno.
// CHECK-LABEL: func internal @reads_errno.nest(
//       CHECK:   spec.errno
//       CHECK:   spec.require {{.*}} does not hold errno
//       CHECK:   spec.sqrt
KERNEL reads_errno(int n, float *to, float *from, int *error) {
  for (int i = 0; i < n; i++) {
    float root = sqrtf(from[i]);
    to[i] = *error ? -1 : root;
  }
}

#define TRY(call)                                                              \
  (errno = 0, (call), printf("%d ", errno), printDigest(#call, to, N))

// One argument is negative and one is zero, in either order.
__attribute__((optnone)) int main(void) {
  enum { N = 72 };
  for (int bad = 0, n = N - 3; bad <= N; bad++) {
    float *to = newFloats(N), *from = newFloats(N + 1);
    for (int i = 0; i < N; i++)
      from[i] = i == bad ? -1 : i == 35 ? 0 : fabsf(from[i]);
    TRY(roots(n, to, from));
    TRY(roots_of_positives(n, to, from));
    TRY(logarithms(n / 8, (void *)to, (void *)from));
    TRY(root_and_logarithm(n, to, from));
    TRY(reads_errno(n, to, from, &errno));
  }
}
