// A math call whose operands never change is made once, and errno ends the same.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'hoist-calls.c:.*(hoisted)' | FileCheck %s --implicit-check-not=remark
// RUN: %{remarks} -fdspc-disable=hoist-calls 2>&1 | not grep -E 'hoist-calls.c:.*(hoisted)'

#define ELEMENT float
#include "../Inputs/cases.h"

CASE(scaled) {
  T x = a[0];
  for (int i = 0; i < m * n; i++)
    // CHECK: :[[@LINE+1]]:19: remark: hoisted 'logf' out of loop 'i'
    c[i] = b[i] * logf(x);
}

// Some powers underflow, and many roots are of negative numbers.
CASE(with_roots) {
  T x = a[0] / 64, times = a[1] * 40;
  for (int i = 0; i < m * n; i++) {
    // CHECK: :[[@LINE+1]]:15: remark: hoisted 'powf' out of loop 'i'
    T scale = powf(x, times);
    c[i] = scale + sqrtf(b[i]);
  }
}

CASE(only_sometimes) {
  T x = a[0];
  for (int i = 0; i < m * n; i++)
    if (b[i] > 99)
      c[i] = logf(x);
}

CASES(scaled, with_roots, only_sometimes)
