// A floating-point sum is split only where the flags allow another order.

// RUN: %remarks --machine=quad-dsp -fdspc-force -Xclang -verify=strict
// RUN: %same-mapped --cores=4

// DEFINE: %{loose} = --machine=quad-dsp -fassociative-math -fno-signed-zeros
// RUN: %remarks %{loose} -Xclang -verify=loose
// RUN: dspc -O3 %{loose} %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s

#include <stdio.h>

enum { N = 4000 };
float x[N];

__attribute__((noinline)) static float sum(void) {
  float total = 5;
  // strict-remark@+2 {{a sum may be split under -fassociative-math}}
  // loose-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++)
    total += x[i] * x[i];
  return total;
}

int main(void) {
  // Exact in any order: 5 + 1000 * (0 + 1 + 4 + 9).
  // CHECK: {{^}}14005{{$}}
  for (int i = 0; i < N; i++)
    x[i] = i % 4;
  printf("%d\n", (int)sum());

  // In the source's order, each 1 is rounded away.
  for (int i = 0; i < N; i++)
    x[i] = i == 0 ? 8192 : 1;
  printf("%d\n", (int)sum());
}
