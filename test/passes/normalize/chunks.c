// A loop that takes what is left in chunks is counted, and joined with its
// inner loop.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force --dspc-max-versions=0 -Rpass=dspc -c %s -o %t.o 2>&1 | grep 'remark: joined' | FileCheck %s --implicit-check-not=remark
// RUN: dspc -O2 -fdspc-force -fdspc-disable=count-chunks -Rpass=dspc -c %s -o %t.o 2>&1 | not grep 'remark: joined'

#include "Inputs/kernels.h"

static void filter(float *c, const float *a, const float *t, int n, int m) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += t[k] * a[i + k];
    c[i] = sum;
  }
}

KERNEL(counts_down) {
  unsigned left = n;
  // CHECK: :[[@LINE+1]]:3: remark: joined the tiles
  while (left != 0) {
    unsigned size = left < 24 ? left : 24;
    filter(c, a, t, (int)size, m);
    c += size, a += size, left -= size;
  }
}

KERNEL(counts_up) {
  int done = 0, size = 0;
  // CHECK: :[[@LINE+1]]:3: remark: joined the tiles
  for (; done < n; done += size) {
    size = n - done > 32 ? 32 : n - done;
    filter(c + done, a + done, t, size, m);
  }
}

// What the variables are at the end is needed.
KERNEL(last_values) {
  int left = n, size = -1, done = 0;
  while (left > 0) {
    size = left < 16 ? left : 16;
    filter(c + done, a + done, t, size, m);
    left -= size, done += size;
  }
  t[0] = (float)(left + 3 * size + 100 * done);
}

// These chunks overlap.
KERNEL(half_steps) {
  for (int left = n; left > 0;) {
    int size = left < 16 ? left : 16;
    filter(c, a, t, size, m);
    c += size, a += size, left -= (size + 1) / 2;
  }
}

KERNELS(counts_down, counts_up, last_values, half_steps)
