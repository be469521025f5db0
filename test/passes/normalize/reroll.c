// Unrolled loops are rerolled, and joined with their remainders.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force --dspc-max-versions=0 -fdspc-levels=sse2 -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | grep -E 'remark: (rerolled|loaded the)' | FileCheck %s --implicit-check-not=remark
// RUN: dspc -O2 -fdspc-force -fdspc-disable=reroll-loops,follow-rotations -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | not grep -E 'remark: (rerolled|loaded the)'

#include "Inputs/kernels.h"

#define TAP(k) sum += t[k] * a[i + (k)]

KERNEL(loop_after) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    int k = 0;
    // CHECK: :[[@LINE+1]]:5: remark: rerolled loop 'k' and joined its remainder to it
    for (; k + 3 <= m; k += 3)
      TAP(k), TAP(k + 1), TAP(k + 2);
    for (; k < m; k++)
      TAP(k);
    c[i] = sum;
  }
}

KERNEL(test_before) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    if (m & 1)
      TAP(0);
    // CHECK: :[[@LINE+1]]:5: remark: rerolled loop 'k' and joined its remainder to it
    for (int k = m & 1; k < m; k += 2)
      TAP(k), TAP(k + 1);
    c[i] = sum;
  }
}

KERNEL(falling_cases) {
  for (int i = 0; i < n; i++) {
    const float *x = a + i, *h = t;
    float sum = 0;
    // CHECK: :[[@LINE+1]]:5: remark: rerolled loop 'left' and joined its remainder to it
    for (int left = m >> 2; left > 0; left--) {
      sum += *h++ * *x, x += 3;
      sum += *h++ * *x, x += 3;
      sum += *h++ * *x, x += 3;
      sum += *h++ * *x, x += 3;
    }
    switch (m & 3) {
    case 3:
      sum += *h++ * *x, x += 3;
    case 2:
      sum += *h++ * *x, x += 3;
    case 1:
      sum += *h++ * *x, x += 3;
    }
    c[i] = sum + *h;
  }
}

KERNEL(nested_tests) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    int k = 0;
    // CHECK: :[[@LINE+1]]:5: remark: rerolled loop 'k' and joined its remainder to it
    for (; k < (m & ~3); k += 4)
      TAP(k), TAP(k + 1), TAP(k + 2), TAP(k + 3);
    if (k < m) {
      TAP(k);
      if (k + 1 < m) {
        TAP(k + 1);
        if (k + 2 < m)
          TAP(k + 2);
      }
    }
    c[i] = sum;
  }
}

// The cases take the last taps backwards.
KERNEL(other_order) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    int k = 0;
    // CHECK: :[[@LINE+1]]:5: remark: rerolled loop 'k' [
    for (; k + 4 <= m; k += 4)
      TAP(k), TAP(k + 1), TAP(k + 2), TAP(k + 3);
    switch (m & 3) {
    case 3:
      TAP(k + 2);
    case 2:
      TAP(k + 1);
    case 1:
      TAP(k);
    }
    c[i] = sum;
  }
}

// The numbers in between take no case.
KERNEL(gap_in_cases) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      switch (m & 7) {
      case 7:
        c[i] += a[k];
      case 6:
        c[i] += t[k];
      case 0:
        c[i] += 1;
      }
}

KERNEL(rotating) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: rerolled loop 'i'
  for (int i = 0; i + 2 <= n; i += 2) {
    float one = 0, other = 0, old = a[i];
    // CHECK-DAG: :[[@LINE+1]]:5: remark: loaded the samples that rotate through loop 'k'
    for (int k = 0; k < m; k++) {
      float next = a[i + k + 1];
      one += t[k] * old;
      other += t[k] * next;
      old = next;
    }
    c[i] = one;
    c[i + 1] = other;
  }
}

KERNEL(rotating_rest) {
  for (int i = 0; i < n; i++) {
    const float *x = a + i, *h = t;
    float sum = 0, older = *x++, old = *x++, next;
#define STEP next = *x++, sum += *h++ * (older - next), older = old, old = next
    int k = 0;
    // CHECK-DAG: :[[@LINE+2]]:5: remark: loaded the samples
    // CHECK-DAG: :[[@LINE+1]]:5: remark: rerolled loop 'k' and joined its remainder to it
    for (; k + 2 < m; k += 3)
      STEP, STEP, STEP;
    if (k < m)
      STEP;
    if (k + 1 < m)
      STEP;
    c[i] = sum;
  }
}

// The variable has the sample from before it was overwritten.
KERNEL(overwritten) {
  for (int i = 0; i < n; i++) {
    float old = c[i * 20];
    for (int k = 0; k < m; k++) {
      float next = c[i * 20 + k + 1];
      c[i * 20 + k + 1] = (old + next) / 2;
      old = next;
    }
  }
}

// Both loads come before the first store, which the second would see.
KERNEL(loads_first) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k += 2) {
      float one = c[k] + a[i], other = c[k + 1] + a[i];
      c[k + 1] = one;
      c[k + 2] = other;
    }
}

KERNEL(unlike_copies) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k += 2)
      TAP(k), sum += t[k + 1] * a[i + k + 2];
    c[i] = sum;
  }
}

// The copies share an inner loop, in which each reads what the other writes.
KERNEL(shared_loop) {
  for (int i = 0; i + 2 <= n; i += 2)
    for (int k = 0; k < m; k++) {
      c[i + k] = c[i + k] / 2 + a[k];
      c[i + k + 1] = c[i + k + 1] / 2 + a[k];
    }
}

KERNELS(gap_in_cases, loop_after, test_before, falling_cases, nested_tests,
        other_order, rotating, rotating_rest, overwritten, loads_first,
        unlike_copies, shared_loop)
