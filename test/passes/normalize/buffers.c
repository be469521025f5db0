// Scratch rows and sums no longer tie iterations together.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force --dspc-max-versions=0 -fdspc-levels=sse2 -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | grep -E 'remark: (kept|gave|computed the|appended)' | FileCheck %s --implicit-check-not=remark
// RUN: dspc -O2 -fdspc-force -fdspc-disable=privatize-arrays,split-sums,hoist-appends -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | not grep -E 'remark: (kept|gave|computed the|appended)'

#include "Inputs/kernels.h"

KERNEL(copied_out) {
  // CHECK: :[[@LINE+1]]:3: remark: kept 't' in 'c'
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      t[j] = 0;
    for (int k = 0; k < 9; k++)
      for (int j = 0; j < m; j++)
        t[j] += a[i + k * m + j];
    for (int j = 0; j < m; j++)
      c[i * m + j] = t[j];
  }
}

KERNEL(in_place) {
  // CHECK: :[[@LINE+1]]:3: remark: gave each iteration of loop 'i' its own 't'
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      t[j] = 0;
      for (int k = 0; k < m; k++)
        t[j] += c[i * m + k] * a[k + j];
    }
    for (int j = 0; j < m; j++)
      c[i * m + j] = t[j];
  }
}

// The last element is left from the iteration before.
KERNEL(not_filled) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      t[j] = a[i + j] * 2;
    for (int j = 0; j < m; j++)
      c[i * m + j] = t[j + 1];
    t[m] = a[i];
  }
}

// The first element changes after it has been copied.
KERNEL(late_store) {
  // CHECK: :[[@LINE+1]]:3: remark: gave each iteration of loop 'i' its own 't'
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      t[j] = a[i + j];
    for (int j = 0; j < m; j++)
      t[0] += 1, c[i * m + j] = t[j];
  }
}

KERNEL(state) {
  // CHECK: :[[@LINE+1]]:3: remark: gave each iteration of loop 'i' its own 't'
  for (int i = 0; i < n; i++) {
    t[0] = t[1] = 0;
    for (int k = 0; k < m; k++) {
      float next = a[k] + a[i] / 4 * t[0] - t[1];
      t[1] = t[0];
      t[0] = next;
    }
    c[i] = t[0] - t[1];
  }
}

KERNEL(filled_sometimes) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      if (a[i + j] > 1)
        t[j] = a[i + j] * 2;
    for (int j = 0; j < m; j++)
      c[i * m + j] = t[j];
  }
}

KERNEL(scatter) {
  // CHECK: :[[@LINE+1]]:3: remark: computed the sums of loop 'i' ahead of the rest
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += t[k] * a[i + k];
    c[at[i]] += sum;
  }
}

KERNEL(running_total) {
  float total = 0;
  // CHECK: :[[@LINE+1]]:3: remark: computed the sums of loop 'i' ahead of the rest
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += t[k] * a[i + k];
    c[i] = total = total / 2 + sum;
  }
}

// The next sum reads what this one's rest writes.
KERNEL(fed_back) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += t[k] * a[i + k];
    t[i % 4] = sum / 100;
  }
}

// With `lead`, a window also has samples that are not there yet.
static inline void decimate(float *c, const float *a, float *t, int n, int m,
                            int lead) {
  float *end = t + m + 5;
  // CHECK: :[[@LINE+1]]:3: remark: appended to 't' ahead of loop 'i'
  for (int i = 0; i < n / 4; i++) {
    for (int j = 0; j < m; j++)
      *end++ = *a++;
    float sum = 0;
    for (int k = 0; k < 2 * m + 5 + lead; k++)
      sum += t[i * m + k];
    c[i] = sum;
  }
}
KERNEL(history) { decimate(c, a, t, n, m, n % 3 - 1); }

// What is appended comes from the last sum.
KERNEL(echo) {
  for (int i = 0; i < n / 4; i++) {
    for (int j = 0; j < m; j++)
      t[i * m + 5 + j] = c[i - 1] / 8;
    float sum = 0;
    for (int k = 0; k < 6; k++)
      sum += t[i * m + k];
    c[i] = sum;
  }
}

KERNELS(late_store, state, history, echo, copied_out, in_place, not_filled,
        filled_sometimes, scatter, running_total, fed_back)
