// A subscript that depends on data may touch any element that it can reach.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Switched off, none of these loops is affine.
// RUN: dspc -O3 --emit=affine -fdspc-disable=may-accesses %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=affine.for
// OFF: llvm.func @histogram

// Keys repeat, so the updates of a histogram may not run side by side.
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - \
// RUN:   | FileCheck %s --check-prefix=SCALAR
// SCALAR-LABEL: func internal @histogram.nest(
//   SCALAR-NOT:   vector<
// SCALAR-LABEL: func internal @scatter.nest(

#include "../schedule/Inputs/data.h"

// A byte reaches 256 elements, which is a range that the guard can test.
// CHECK-LABEL: func internal @histogram.nest(
//       CHECK:   %[[BINS:.+]] = spec.view %bins[%c0] to [%c255]
//       CHECK:   spec.require %{{.+}}, "'keys' and 'bins' do not overlap"
//       CHECK:   spec.may_access %[[BINS]] :
//       CHECK:   spec.may_access writes %[[BINS]] :
KERNEL histogram(int n, float *bins, unsigned char *keys) {
  for (int i = 0; i < n; i++)
    bins[keys[i]] += 1.0f / (float)(i + 1);
}

// A long reaches anywhere, so the store may hit the other arrays as well.
// CHECK-LABEL: func internal @scatter.nest(
//       CHECK:   %[[FROM:.+]] = spec.view %from
//       CHECK:   %[[WHERE:.+]] = spec.view %where
//       CHECK:   %[[REST:.+]] = spec.elsewhere
//       CHECK:   spec.may_access writes %[[FROM]], %[[WHERE]], %[[REST]] :
//       CHECK:   reason = "the address of 'to[where[i]]' depends on the data in 'where[i]'
KERNEL scatter(int n, float *to, float *from, long *where) {
  for (int i = 0; i < n; i++)
    to[where[i]] = from[i] + 1;
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    float *a = newFloats(300);
    unsigned char keys[n];
    long where[n];
    for (int i = 0; i < n; i++)
      keys[i] = i % 3 ? i * i % 5 : 255, where[i] = i + i % 4;
    histogram(n, a, keys);
    scatter(n, a, newFloats(n), where);
    scatter(n, a, a, where);
    printDigest("a", a, 300);
  }
}
