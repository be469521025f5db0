// Complex products and rounding call the library only for rare numbers.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'rare-calls.c:.*(vectorized)' | FileCheck %s --implicit-check-not=remark
// RUN: %{remarks} -fdspc-disable=expand-math-calls 2>&1 | not grep -E 'rare-calls.c:.*(vectorized)'

// The helpers of one processor's code are not those of another's.
// RUN: dspc -O2 -march=nehalem -fdspc-force -DWIDE -S -emit-llvm %s -o - | grep -c 'define.*rare.__mulsc3.real' | grep -x 2
// No library is needed where clang needs none.
// RUN: dspc -O2 -march=core2 -fno-math-errno -fdspc-force -S %s -o - | not grep -w rintf

#define ELEMENT float
#include "../Inputs/cases.h"

typedef float _Complex Complex;

static Complex times(Complex lhs, Complex rhs) { return lhs * rhs; }

CASE(filter) {
  const Complex *h = (Complex *)a, *x = (Complex *)b;
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m; i++) {
    Complex sum = 0;
    for (int k = 0; k < n % 9; k++)
      sum += times(h[k], x[i + k]);
    ((Complex *)c)[i] = sum;
  }
}

CASE(rounded) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m * n; i++)
    c[i] = (T)(int)(lrintf(a[i]) >> 1);
}

#ifdef WIDE
__attribute__((target("avx2"))) void wide(int n, Complex *x, Complex *y) {
  for (int i = 0; i < n; i++)
    y[i] *= x[i];
}
#endif

// A quotient is always the library's.
CASE(divided) {
  for (int i = 0; i < m; i++)
    ((Complex *)c)[i] = ((Complex *)a)[i] / ((Complex *)b)[i];
}

CASES(filter, rounded, divided)
