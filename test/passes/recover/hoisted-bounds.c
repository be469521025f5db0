// Bounds and steps that live in memory are loaded once, before their loop.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 --emit=imported %s -o - | FileCheck %s
// RUN: dspc -O3 --emit=imported -fdspc-disable=hoist-loads,version-constants %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=spec.expect
// OFF: func internal @bound_of_other_type.nest(

#include "../schedule/Inputs/data.h"

struct cursor {
  int count, step;
};

// No store of a float changes an int, so nothing is left to expect.
// CHECK-LABEL: func internal @bound_of_other_type.nest(
//   CHECK-NOT:   spec.expect
//       CHECK:   scf.for
//   CHECK-NOT:   spec.expect
KERNEL bound_of_other_type(struct cursor *cursor, float *a) {
  for (int i = 0; i < cursor->count; i++)
    a[i] += 1;
}

// A store of an int might, so each iteration expects the first value.
// CHECK-LABEL: func internal @bound_at_risk.nest(
//       CHECK:   %[[FIRST:.+]] = llvm.load
//       CHECK:   scf.for
//       CHECK:     %[[AGAIN:.+]] = llvm.load
//  CHECK-NEXT:     %[[SAME:.+]] = arith.cmpi eq, %[[AGAIN]], %[[FIRST]]
//  CHECK-NEXT:     spec.expect %[[SAME]]
KERNEL bound_at_risk(struct cursor *cursor, int *a) {
  for (int i = 0; i < cursor->count; i++)
    a[i] = 3;
}

// An empty loop never reads its step, so the copy also expects to be entered.
// CHECK-LABEL: func internal @step_at_risk.nest(
//       CHECK:   spec.expect
//       CHECK:   %[[FIRST:.+]] = llvm.load
//       CHECK:   scf.for
//       CHECK:     %[[SAME:.+]] = arith.cmpi eq, %{{.+}}, %[[FIRST]]
//  CHECK-NEXT:     spec.expect %[[SAME]]
KERNEL step_at_risk(int n, struct cursor *cursor, int *a) {
  for (int i = 0; i < n; i++, a += cursor->step)
    *a = 2;
}

// A bound that is sure to change counts nothing.
//   CHECK-NOT: func internal @bound_changes.nest
KERNEL bound_changes(struct cursor *cursor, int *a) {
  for (int i = 0; i < cursor->count; i++)
    cursor->count -= a[i] & 1;
}

__attribute__((optnone)) int main(void) {
  step_at_risk(0, NULL, NULL);
  // The cursor lies in the array, in or beyond the part that is written.
  for (int at = 0; at < 40; at += 2) {
    int *a = newFloats(100);
    struct cursor *cursor = (struct cursor *)&a[at];
    *cursor = (struct cursor){20, 1};
    bound_of_other_type(cursor, (float *)a + 50);
    bound_at_risk(cursor, a);
    printDigest("bound", a, 100);
    *cursor = (struct cursor){20, 1};
    step_at_risk(20, cursor, a);
    printDigest("step", a, 100);
    *cursor = (struct cursor){20, 1};
    bound_changes(cursor, a);
    printDigest("changed", a, 100);
  }
}
