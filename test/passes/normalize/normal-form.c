// Tiles, scratch copies and tests of counters are undone before the planner
// sees the nest.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force -Rpass=dspc -c %s -o %t.o 2>&1 | grep -E 'remark: (joined|read|computed .t|made the)' | FileCheck %s --implicit-check-not=remark
// RUN: dspc -O2 -fdspc-force -fdspc-disable=join-tiles,forward-copies,narrow-loops -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | not grep -E 'remark: (joined|read|computed .t|made the)'

#include <stdio.h>

#define KERNEL(name)                                                           \
  __attribute__((noinline)) void name(float *c, const float *a, float *t,      \
                                      int n, int m)

static int least(int one, int other) { return one < other ? one : other; }

KERNEL(tiled) {
  // CHECK: :[[@LINE+1]]:3: remark: joined the tiles of loop 'k0'
  for (int k0 = 0; k0 < m; k0 += 16)
    for (int i = 0; i < n; i++) {
      float sum = c[i];
      for (int k = k0; k < least(m, k0 + 16); k++)
        sum += a[i * m + k];
      c[i] = sum;
    }
}

// Each tile reads what the tile before has left in a later row.
KERNEL(leaning) {
  for (int k0 = 0; k0 < m; k0 += 16)
    for (int i = 0; i < n; i++)
      for (int k = k0; k < least(m, k0 + 16); k++)
        c[i * (m + 1) + k + 1] += c[(i + 1) * (m + 1) + k] / 4;
}

KERNEL(gaps) {
  for (int k0 = 0; k0 < m; k0 += 16)
    for (int i = 0; i < n; i++)
      for (int k = k0; k < least(m, k0 + 15); k++)
        c[i] += a[i * m + k];
}

KERNEL(copied) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < m; k++)
      t[k] = a[k * n + j];
    for (int k = 0; k < m; k++)
      // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: read 'a[k * n + j]' in place of its copy
      c[j] += t[m - 1 - k];
  }
}

KERNEL(computed) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < m - j % 2; k++)
      t[k] = a[k] - a[k + j];
    for (int k = 0; k < m - 1; k++)
      // CHECK: :[[@LINE+1]]:{{[0-9]+}}: remark: computed 't[k]' where it is read
      c[j] += t[k];
  }
}

// The last element is not from this copy.
KERNEL(beyond) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < m; k++)
      t[k] = a[k * n + j];
    for (int k = 0; k < m; k++)
      c[j] += t[k + 1];
  }
}

// The source changes before the copy is read.
KERNEL(changed) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < m; k++)
      t[k] = c[k];
    for (int k = 0; k < m; k++)
      c[k] = t[m - 1 - k] / 2 + 1;
  }
}

KERNEL(tested) {
  for (int i = 0; i < n + m; i++) {
    float sum = 0;
    // CHECK: :[[@LINE+1]]:5: remark: made the tests of loop 'j' its bounds
    for (int j = 0; j <= i; j++)
      if (i - j < m && j < n)
        sum += a[j] * t[i - j];
    c[i] = sum;
  }
}

// The other iterations have work too.
KERNEL(otherwise) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      if (i - j < m)
        c[i] += a[j];
      else
        t[j] += 1;
}

static float c[9000], a[9000], t[200];

int main(void) {
  for (int i = 0; i < 9000; i++)
    a[i] = c[i] = (float)(i % 23) / 7;
  void (*const kernels[])(float *, const float *, float *, int,
                          int) = {tiled,   leaning, gaps,      copied,  beyond,
                                  changed, tested,  otherwise, computed};
  for (int call = 0; call < 24; call++) {
    kernels[call % 9](c, a, t, 1 + call * 3, 80 - call * 3);
    double sum = 0;
    for (int i = 0; i < 9000; i++)
      sum += (c[i] + t[i % 200]) * (float)(i % 5);
    printf("%a\n", sum);
  }
}
