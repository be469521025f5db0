// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=3,8

#include "Inputs/data.h"

enum { N = 3000 };
int a[N], b[N], pool[3 * N];

// Inlining shows which arrays these are.
static void square(int *to, const int *from, int count) {
  // expected-remark@+2 {{partitioned 'a' into 4 pieces}}
  // expected-remark@+1 {{shared the loop among 4 cores}}
  while (count--) {
    int value = *from++;
    *to++ = value * value;
  }
}

// Here the sizes and the overlap are tested at run time.
KERNEL void scale_rows(int *to, const int *from, int rows, int length) {
  // expected-remark@+2 {{shared the loop among 4 cores}}
  // expected-remark@+1 {{moves 2 arrays through the banks by DMA}}
  for (int r = 0; r < rows; r++)
    for (int k = 0; k < length; k++)
      *to++ = *from++ * 5u / (r + 1u) + k;
}

int main(void) {
  FILL(b);
  square(a, b, N);
  SHOW(a);

  FILL(pool);
  int *at = pool + zero;
  scale_rows(at, at + N, 75 + zero, 40 + zero);
  scale_rows(at + 41, at, 75 + zero, 40 + zero);
  scale_rows(at, at + N, zero - 1, 40 + zero);
  scale_rows(at, at + N, 75 + zero, zero);
  scale_rows(at + N, at, 2 + zero, 1500 + zero);
  SHOW(pool);
}
