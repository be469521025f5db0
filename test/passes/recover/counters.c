// Counters of any type, step and direction give a count.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

#include "../schedule/Inputs/data.h"
#include <limits.h>

// An unsigned bound that is inclusive is not assumed to be small.
// CHECK-LABEL: func internal @unsigned_counter.nest(
//       CHECK:   spec.require %{{.+}}, "{{.*}}no index wraps around"
//       CHECK:   affine.for
KERNEL unsigned_counter(unsigned first, unsigned last, float *a) {
  for (unsigned i = first; i <= last; i++)
    a[i - first] += 1;
}

// A byte may pass 255 on its way, which the guard rules out.
// CHECK-LABEL: func internal @byte_counter.nest(
//       CHECK:   spec.require %{{.+}}, "{{.*}}no index wraps around"
//       CHECK:   affine.for
KERNEL byte_counter(unsigned char first, unsigned char end, float *a) {
  for (unsigned char i = first; i != end; i++)
    a[i] += 2;
}

// A short is compared as an int.
// CHECK-LABEL: func internal @short_counter.nest(
//       CHECK:   affine.for %i = 0 to %n
//       CHECK:     affine.store %{{.+}}[%i
KERNEL short_counter(int n, float *a) {
  for (short i = 0; i < n; i++)
    a[i] *= 0.75f;
}

// A run-time step becomes the stride of the view.
// CHECK-LABEL: func internal @run_time_step.nest(
//       CHECK:   affine.for
//       CHECK:     affine.store %{{.+}}[%i] : memref<?xf32, strided<[?]>>
KERNEL run_time_step(int n, int step, float *a) {
  for (int i = 0; i < n; i += step)
    a[i] += 3;
}

// Counters that meet exactly may end on an inequality.
// CHECK-LABEL: func internal @until_equal.nest(
//       CHECK:   affine.for
//       CHECK:     affine.store %{{.+}}[%i * 2]
KERNEL until_equal(int first, int end, float *a) {
  for (int i = first; i != end; i++, a += 2)
    *a += 4;
}

// The distance between two pointers counts a walk up.
// CHECK-LABEL: func internal @pointer_up.nest(
//       CHECK:   affine.for %[[I:.+]] = 0 to
//       CHECK:     affine.store %{{.+}}[%[[I]] * 3]
KERNEL pointer_up(float *p, float *end) {
  for (; p < end; p += 3)
    *p += 5;
}

// It also counts a walk down.
// CHECK-LABEL: func internal @pointer_down.nest(
//       CHECK:   affine.for %[[I:.+]] = 0 to
//       CHECK:     affine.store %{{.+}}[-%[[I]] - 1]
KERNEL pointer_down(float *begin, float *p) {
  while (p > begin)
    *--p += 6;
}

// A counter that doubles has no step.
//   CHECK-NOT: func internal @doubling.nest
KERNEL doubling(int n, float *a) {
  for (int i = 1; i < n; i *= 2)
    a[i] += 7;
}

__attribute__((optnone)) int main(void) {
  pointer_up(NULL, NULL);
  pointer_down(NULL, NULL);
  for (int n = 0; n < 70; n++) {
    float *a = newFloats(256);
    unsigned_counter(5, n, a);
    unsigned_counter(INT_MAX - 9U, INT_MAX - 9U + n, a);
    unsigned_counter(UINT_MAX - 1 - n, UINT_MAX - 1, a);
    byte_counter(220, 220 + n, a);
    short_counter(n - 3, a);
    run_time_step(n, n % 11 + 1, a);
    until_equal(INT_MAX - n, INT_MAX, a);
    until_equal(INT_MIN, INT_MIN + n, a);
    pointer_up(a + 5, a + n);
    pointer_down(a + 5, a + n);
    doubling(n, a);
    printDigest("a", a, 256);
  }
}
