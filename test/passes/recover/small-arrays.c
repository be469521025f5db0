// The elements of a small local array become variables, so that each lane has
// its own.
// RUN: %same-output %s -O2 -fdspc-force
// RUN: %same-output %s -O2 -fdspc-force -fdspc-verify
// RUN: dspc -O2 -fdspc-force -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: dspc -O2 -fdspc-force -fdspc-disable=split-small-arrays,privatize-arrays -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | not grep "vectorized loop 'o'"

// Following each piece of advice changes the verdict.
// RUN: dspc -O2 -fdspc-force -DADVISED -fcx-limited-range -Rpass-missed=dspc -c %s -o %t.o 2>&1 \
// RUN:   | not grep -E 'remark: .*(variable-length|complex)'

#include <stdio.h>

__attribute__((noinline)) void layer(float *out, const float *x, const float *w,
                                     int outputs, int depth) {
  const int rows = 4;
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'o'
  for (int o = 0; o < outputs; o++) {
    float sums[rows];
    for (int r = 0; r < rows; r++)
      sums[r] = 1;
    for (int k = 0; k < depth; k++)
      for (int r = 0; r < rows; r++)
        sums[r] += x[r * depth + k] * w[k * outputs + o];
    for (int r = 0; r < rows; r++)
      out[r * outputs + o] = sums[r];
  }
}

void varying(float *out, const float *x, int n, int m) {
#ifdef ADVISED
  float row[m];
#endif
  // CHECK: :[[@LINE+1]]:3: remark: loop left to clang: it declares a variable-length array
  for (int i = 0; i < n; i++) {
#ifndef ADVISED
    float row[m];
#endif
    for (int j = 0; j < m; j++)
      row[j] = x[i + j];
    out[i] = row[i % m];
  }
}

void turn(float _Complex *y, const float _Complex *x, int n, int m) {
  // CHECK: :[[@LINE+1]]:3: remark: loop left to clang: it multiplies or divides complex numbers, {{.*}} -fcx-limited-range
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i] /= x[j];
}

int main(int argc, char **argv) {
  static float x[4000], out[400];
  for (int i = 0; i < 4000; i++)
    x[i] = (float)(i % 11) / 7;
  for (int outputs = 0; outputs < 90; outputs += 7) {
    layer(out, x, x + 9, outputs, 30 + argc);
    printf("%a %a\n", out[outputs], out[3 * outputs + 1]);
  }
}
