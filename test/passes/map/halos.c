// No size here divides by the cores.

// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=3,8 --qemu

// Without DMA the cores copy the edges of each other's pieces themselves.
// RUN: %clang -O2 %s -o %t.host && %t.host > %t.expected
// RUN: %remarks --machine=quad-dsp --map-until=partition
// RUN: dspc -O3 --machine=quad-dsp --map-until=partition %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | diff - %t.expected

#include "Inputs/data.h"

enum { N = 4001, TAPS = 5, SIDE = 67 };
int samples[N + TAPS - 1], filtered[N], grid[SIDE * SIDE], next[SIDE * SIDE];
int drift[N];
// Its first contents have to reach the pieces.
int gains[N] = {3, 1, 4, 1, 5};
const int taps[TAPS] = {1, -2, 7, 3, 9};

KERNEL void filter(void) {
  // expected-remark@+4 {{partitioned 'samples' into 4 pieces of 1002 elements}}
  // expected-remark@+3 {{partitioned 'filtered' into 4 pieces of 1001 elements}}
  // expected-remark@+2 {{partitioned 'gains' into 4 pieces of 1001 elements}}
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++) {
    int sum = gains[i];
    for (int k = 0; k < TAPS; k++)
      sum += samples[i + k] * taps[k];
    filtered[i] = sum;
  }
}

// The border of `next` is not written.
KERNEL void smooth(void) {
  // expected-remark@+3 {{partitioned 'grid' into 4 pieces}}
  // expected-remark@+2 {{partitioned 'next' into 4 pieces}}
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int y = 1; y < SIDE - 1; y++)
    for (int x = 1; x < SIDE - 1; x++) {
      const int *at = grid + y * SIDE + x;
      next[y * SIDE + x] = at[-SIDE] + at[-1] + at[1] + at[SIDE];
    }
}

// A halo that the loop itself writes is a dependence.
KERNEL void in_place(void) {
  // expected-remark@+1 {{may depend on each other through 'drift[i]'}}
  for (int i = 0; i < N - 1; i++)
    drift[i] = drift[i + 1] * 3;
}

int main(void) {
  FILL(samples);
  FILL(grid);
  FILL(next);
  FILL(drift);
  filter();
  smooth();
  in_place();
  SHOW(filtered);
  SHOW(next);
  SHOW(drift);
  // Outside a loop, an element is reached on whichever core it lies.
  printf("%d %d\n", filtered[N - 1 + zero], next[SIDE * 40 + zero]);
}
