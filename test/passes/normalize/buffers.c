// Scratch rows and sums no longer tie iterations together.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force --dspc-max-versions=0 -fdspc-levels=sse2 -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | grep -E 'remark: (kept|gave|computed the)' | FileCheck %s --implicit-check-not=remark
// RUN: dspc -O2 -fdspc-force -fdspc-disable=privatize-arrays,split-sums -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | not grep -E 'remark: (kept|gave|computed the)'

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

KERNELS(copied_out, in_place, not_filled, filled_sometimes, scatter,
        running_total, fed_back)
