// Each lane adds up its own row in a vector, and a tree joins the totals.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'row-sums.c:.*(vectorized)' | FileCheck %s --implicit-check-not=remark

#define ELEMENT int8_t
#include "../Inputs/cases.h"

// RUN: dspc -O2 -march=znver4 --emit=scheduled %s -o - | FileCheck %s --check-prefix=IR

// IR-LABEL: func internal @decimate.nest(
//       IR:   scf.for {{.*}} step %c32
//       IR:     vector.maskedload {{.*}} vector<32xi8>
CASE(decimate) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i', 16 iterations
  for (int i = 0; i < m; i++) {
    uint32_t sum = 1;
    for (int k = 0; k < n; k++)
      sum += b[k] * a[i * p + k];
    c[i] = (T)(sum >> 7);
  }
}

static float scales[999] = {1, 2, 0.5f, 3, 4, 5, 6, 0, 7}, totals[999];

KERNEL void apply(int m, int n, const T *a, const T *b, const float *scale,
                  float *out) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i', 16 iterations
  for (int i = 0; i < m; i++) {
    float total = 0;
    for (int j = 0; j + 32 <= n; j += 32) {
      uint32_t sum = 0;
      for (int k = 0; k < 32; k++)
        sum += a[i * n + j + k] * b[j + k];
      total += (float)(int)sum * scale[(i * n + j) / 32];
    }
    out[i] = total;
  }
}

CASE(groups) {
  apply(m, n, a, b, scales, totals);
  for (int i = 0; i < m; i++)
    note(totals[i]);
}

// These steps must keep their order, so the rows are transposed instead.
// IR-LABEL: func internal @hashes.nest(
//   IR-NOT:   vector<32xi8> into vector<32xi8>
CASE(hashes) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m; i++) {
    uint32_t sum = 1;
    for (int k = 0; k < n; k++)
      sum = sum * 31 + (uint32_t)a[i * p + k];
    c[i] = (T)(sum >> 7);
  }
}

CASES(decimate, groups, hashes)
