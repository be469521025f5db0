// A test around an inner loop becomes a choice, so that sums stay in registers.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'sink-tests.c:.*(made the test)' | FileCheck %s --implicit-check-not=remark
// RUN: %{remarks} -fdspc-disable=sink-tests 2>&1 | not grep -E 'sink-tests.c:.*(made the test)'

#define ELEMENT float
#include "../Inputs/cases.h"

CASE(skips_zeros) {
  for (int k = 0; k < p; k++)
    for (int i = 0; i < m; i++) {
      T factor = a[i * p + k];
      if (factor == 0)
        continue;
      // CHECK: :[[@LINE+1]]:7: remark: made the test around loop 'j' a choice of values
      for (int j = 0; j < n; j++)
        c[i * n + j] += factor * b[k * n + j];
    }
}

// The guard cannot look ahead at what the nest has yet to write.
CASE(tests_its_results) {
  for (int k = 0; k < p; k++)
    for (int i = 0; i < m; i++)
      if (c[i * n] != 0)
        for (int j = 0; j < n; j++)
          c[i * n + j] += b[k * n + j];
}

CASES(skips_zeros, tests_its_results)
