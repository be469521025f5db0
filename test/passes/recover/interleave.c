// Sums whose places come from a recurrence run four at a time.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output %s -O2 -fdspc-verify
// DEFINE: %{remarks} = dspc -O2 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep 'ran the sums' | FileCheck %s --implicit-check-not=remark
// RUN: %{remarks} -fdspc-disable=interleave-sums 2>&1 | not grep 'ran the sums'
// RUN: dspc -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#define ELEMENT float
#include "../Inputs/cases.h"

#define RESAMPLE(...)                                                          \
  int at = 0, made = 0, phase = 0;                                             \
  while (at < 3 * m && made < m) {                                             \
    T sum[4] = {0};                                                            \
    __VA_ARGS__;                                                               \
    at += p % 3, phase += p % 7;                                               \
    if (phase >= 9)                                                            \
      phase -= 9, at++;                                                        \
  }                                                                            \
  note(at), note(made)

CASE(one_sum) {
  // CHECK: :[[@LINE+1]]:3: remark: ran the sums of 4 iterations at once
  RESAMPLE(for (int k = 0; k < n; k++) sum[0] += a[at + k] * b[phase * n + k];
           c[made++] = sum[0]);
}

// IR-LABEL: define internal {{.*}}@neighbours.nest(
// IR: phi <2 x float>
CASE(neighbours) {
  // CHECK: :[[@LINE+1]]:3: remark: ran the sums of 4 iterations at once
  RESAMPLE(for (unsigned k = 0; k < n; k++) {
    sum[0] += a[at + k] * b[k * (p % 5) + phase];
    sum[1] += a[at + k] * b[k * (p % 5) + phase + 1];
  } c[made++] = sum[0] - sum[1]);
}

// The next place depends on the sum.
CASE(fed_back) {
  RESAMPLE(for (int k = 0; k < n; k++) sum[0] += a[at + k] * b[k];
           c[made++] = sum[0]; at += sum[0] > 0);
}

// An iteration reads what an earlier one has stored.
CASE(echo) {
  RESAMPLE(for (int k = 0; k < n; k++) sum[0] += a[at + k] * b[k];
           c[made + 2] = sum[0] + c[made], made++);
}

CASES(one_sum, neighbours, fed_back, echo)
