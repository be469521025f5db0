// memset and memcpy become loops; other harmless calls stay, as may-accesses.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Without expansion, memset is a call like the others.
// RUN: dspc -O3 --emit=affine -fdspc-disable=expand-memory-calls %s -o - \
// RUN:   | FileCheck %s --check-prefix=UNEXPANDED
// UNEXPANDED-LABEL: func internal @clear_rows.nest(
//       UNEXPANDED:   spec.may_access writes
//  UNEXPANDED-NEXT:     llvm.intr.memset

// Without a model of calls, a loop that calls a function is left alone.
// RUN: dspc -O3 --emit=affine -fdspc-disable=model-calls %s -o - \
// RUN:   | FileCheck %s --check-prefix=UNMODELLED \
// RUN:       --implicit-check-not=@argument_only.nest --implicit-check-not=@pure_callee.nest
// UNMODELLED: func internal @copy_rows.nest(

#include "../schedule/Inputs/data.h"
#include <string.h>

// Zeros are stored in the type that the rest of the nest uses.
// CHECK-LABEL: func internal @clear_rows.nest(
//       CHECK:   affine.for %i
//       CHECK:     affine.for %[[J:.+]] = 0 to 12 {
//       CHECK:       affine.store %{{.+}}[%i, %[[J]]] : memref<?x?xf32
KERNEL clear_rows(int n, float a[][16]) {
  for (int i = 0; i < n; i++) {
    memset(a[i], 0, 12 * sizeof(float));
    a[i][3] = a[i][14];
  }
}

// A copy is a load and a store.
// CHECK-LABEL: func internal @copy_rows.nest(
//       CHECK:   affine.for %i
//       CHECK:     affine.for %[[J:.+]] = 0 to %width
//       CHECK:       %[[X:.+]] = affine.load %from{{.*}}[%i, %[[J]]]
//       CHECK:       affine.store %[[X]], %to{{.*}}[%i, %[[J]]]
KERNEL copy_rows(int n, int width, float to[][16], float from[][16]) {
  for (int i = 0; i < n; i++)
    memcpy(to[i], from[i], width * sizeof(float));
}

// No float has been chosen for these bytes, so the call stays.
// CHECK-LABEL: func internal @fill_with_pattern.nest(
//       CHECK:   spec.may_access writes
//  CHECK-NEXT:     llvm.intr.memset
KERNEL fill_with_pattern(int n, float a[][16]) {
  for (int i = 0; i < n; i++) {
    memset(a[i], 0x3e, 2 * sizeof(float));
    a[i][1] += 1;
  }
}

// A forward loop would be wrong for ranges that overlap.
// CHECK-LABEL: func internal @shift_rows.nest(
//       CHECK:   spec.may_access writes
//  CHECK-NEXT:     llvm.intr.memmove
KERNEL shift_rows(int n, float a[][16]) {
  for (int i = 0; i < n; i++) {
    memmove(&a[i][1], &a[i][0], 15 * sizeof(float));
    a[i][0] = a[i][15];
  }
}

KERNEL halve_neighbour(float *element) { element[1] = *element * 0.5f; }

// The callee writes only through its argument, but anywhere in that array.
// CHECK-LABEL: func internal @argument_only.nest(
//       CHECK:   spec.may_access writes %a
//  CHECK-NEXT:     llvm.call @halve_neighbour
KERNEL argument_only(int n, float *a) {
  for (int i = 0; i < n; i++) {
    a[i] += 1;
    halve_neighbour(&a[i]);
  }
}

__attribute__((noinline)) float cube(float x) { return x * x * x; }

// A pure callee touches no array.
// CHECK-LABEL: func internal @pure_callee.nest(
//       CHECK:   spec.may_access -> f32 {
//  CHECK-NEXT:     llvm.call @cube
KERNEL pure_callee(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] = cube(a[i]);
}

int calls;
__attribute__((noinline)) float ticket(void) { return (float)calls++; }

// A callee that writes a global has no summary.
//   CHECK-NOT: func internal @writes_global.nest
KERNEL writes_global(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] += ticket();
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(16 * n), *b = newFloats(16 * n);
    clear_rows(n, a);
    copy_rows(n, n % 7, a, b);
    fill_with_pattern(n, b);
    shift_rows(n, a);
    argument_only(n, b);
    pure_callee(n, b);
    writes_global(n, a);
    printDigest("a", a, 16 * n);
    printDigest("b", b, 16 * n);
  }
}
