// Where a whole nest cannot be raised, the loops inside it are.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

#include "../schedule/Inputs/data.h"

// The call keeps the outer loop out, and both inner ones stay together.
// CHECK-LABEL: func internal @prints_each_round.nest(
//   CHECK-NOT:   scf.for
//       CHECK:   affine.for %i
//  CHECK-NEXT:     affine.for %j
//   CHECK-NOT:   @printf
KERNEL prints_each_round(int n, float a[][8]) {
  for (int round = 0; round < n; round++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < 8; j++)
        a[i][j] *= 0.75f;
    printf("%a\n", a[round][0]);
  }
}

// The outer loop has no count, but each sweep has one.
// CHECK-LABEL: func internal @until_settled.nest(
//       CHECK:   affine.for %i = 0 to %n
KERNEL until_settled(int n, float *a) {
  float energy;
  do {
    energy = 0;
    for (int i = 0; i < n; i++) {
      a[i] *= 0.5f;
      energy += a[i] * a[i];
    }
  } while (energy > 0.01f);
}

// An obstacle in the innermost loop leaves nothing.
//   CHECK-NOT: func internal @prints_each_element.nest
KERNEL prints_each_element(int n, float a[][8]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 8; j++)
      printf("%a\n", a[i][j]);
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    void *a = newFloats(8 * n);
    prints_each_round(n, a);
    until_settled(8 * n, a);
    prints_each_element(n, a);
  }
}
