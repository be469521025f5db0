// A single loop gets lanes where LLVM has none, or poor ones.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'single-loops.c:.*(vectorized|reordered)' | FileCheck %s --implicit-check-not=remark

#define ELEMENT float
#include "../Inputs/cases.h"

CASE(reads_ahead) {
  // CHECK: :[[@LINE+2]]:3: remark: reordered the body of loop 'i'
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m * n; i++) {
    a[i] = b[i] * c[i];
    b[i] = a[i] - a[i + 1];
  }
}

CASE(either_store) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m * n; i++)
    if (c[i] < 0)
      a[i] = c[i] + b[i];
    else
      b[i] = a[i] - c[i];
}

CASE(one_channel) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m * n; i++)
    c[2 * i] = a[i] + b[i];
}

CASE(recurrence) {
  for (int i = 1; i < m * n; i++) {
    a[i] = b[i - 1] * 0.5f;
    b[i] = a[i] - c[i];
  }
}

CASES(reads_ahead, either_store, one_channel, recurrence)
