// A call through a pointer becomes a call of each function that it may reach.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'callbacks.c:.*(vectorized)' | FileCheck %s --implicit-check-not=remark
// RUN: %{remarks} -fdspc-disable=resolve-callbacks 2>&1 | not grep -E 'callbacks.c:.*(vectorized)'

#define ELEMENT float
#include "../Inputs/cases.h"

static T half(T x) { return x / 2; }
static T clip(T x) { return x > 0 ? x : 0; }
static T loud(T x) { return note(x), x; }
T (*table[])(T) = {half, clip, loud};

CASE(layer) {
  T (*squash)(T) = table[p % 3];
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m; i++) {
    T sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[i + k] * b[k];
    c[i] = squash(sum);
  }
}

CASE(another_each_time) {
  for (int i = 0; i < m; i++) {
    T sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[i + k] * b[k];
    c[i] = table[i % 3](sum);
  }
}

CASES(layer, another_each_time)
