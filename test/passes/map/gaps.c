// A copy is written back only where the source writes.

// RUN: %same-mapped --cores=3,8

// RUN: %remarks --machine=quad-dsp

#include "Inputs/data.h"

enum { N = 3001 };
unsigned pairs[2 * N], in[N], some[N], rows[40 * 50], both[2 * N];
unsigned char lengths[40];

KERNEL void every_other(void) {
  // expected-remark@+2 {{'pairs' stays in one piece: a loop writes short runs of it}}
  // expected-remark@+1 {{moves 'pairs' through the banks}}
  for (int i = 0; i < N; i++)
    pairs[2 * i + 1] = in[i] * 77 / (i + 1);
}

KERNEL void where_data_says(void) {
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++)
    if (in[i] & 1)
      some[i] = in[i] * 77 / (i + 1);
  // The inner loop may stop before its bound.
  for (int r = 0; r < 40; r++)
    for (int k = 0; (k < 50) & (k != lengths[r]); k++)
      rows[r * 50 + k] = r + k;
}

// Each pointer uses the gaps of the other.
KERNEL void interleaved(unsigned *restrict even, unsigned *restrict odd) {
  for (int i = 0; i < N; i++) {
    even[2 * i] += in[i];
    odd[2 * i] *= in[i];
  }
}

int main(void) {
  FILL(pairs);
  FILL(in);
  FILL(some);
  FILL(rows);
  FILL(both);
  FILL(lengths);
  every_other();
  where_data_says();
  interleaved(both + zero, both + 1 + zero);
  SHOW(pairs);
  SHOW(some);
  SHOW(rows);
  SHOW(both);
}
