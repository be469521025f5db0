// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=3,8

#include "Inputs/data.h"

enum { FRAMES = 300, CHANNELS = 8 };
unsigned in[FRAMES * CHANNELS], out[FRAMES * CHANNELS], gain[FRAMES],
    state[CHANNELS + 1], pool[3 * FRAMES * CHANNELS];

KERNEL void interleaved(void) {
  const unsigned *from = in;
  unsigned *to = out;
  for (int n = 0; n < FRAMES; n++) {
    unsigned factor = gain[n] | 1;
    // expected-remark@+2 {{moved the loop outwards}}
    // expected-remark@+1 {{shared the loop among 4 cores}}
    for (int c = 0; c < CHANNELS; c++)
      *to++ = state[c] = state[c] / factor + *from++;
  }
}

// Where the guard fails, the nest runs in its own order.
KERNEL void through_pointers(unsigned *to, const unsigned *from) {
  for (int n = 0; n < FRAMES; n++) {
    int c = 0;
    // expected-remark@+1 {{moved the loop outwards}}
    do
      to[n * CHANNELS + c] = state[c] = state[c] / (n | 1u) + *from++;
    while (++c < CHANNELS);
  }
}

// RUN: dspc -O3 --machine=quad-dsp -fdspc-force -Rpass=dspc %s -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="moved the loop"
// CHECK-COUNT-2: moved the loop outwards
KERNEL void not_swapped(void) {
  // Each channel feeds its neighbour.
  for (int n = 0; n < FRAMES; n++)
    for (int c = 0; c < CHANNELS; c++)
      out[n * CHANNELS + c] += state[c] = state[c + 1] / 3 + in[n];
  // The outer loop has a store of its own.
  for (int n = 0; n < FRAMES; n++) {
    gain[n] += 1;
    for (int c = 0; c < CHANNELS; c++)
      state[c] = state[c] / 3 + gain[n];
  }
  // The last store to an element is not that of the last channel.
  for (int n = 0; n < FRAMES - 1; n++)
    for (int c = 0; c < CHANNELS; c++) {
      gain[n] = c;
      if (c == 2)
        gain[n / 2] = n;
    }
}

int main(void) {
  FILL(in);
  FILL(gain);
  FILL(pool);
  interleaved();
  through_pointers(pool + zero, pool + FRAMES * CHANNELS + zero);
  through_pointers(pool + 3 + zero, pool + zero);
  not_swapped();
  SHOW(out);
  SHOW(gain);
  SHOW(state);
  SHOW(pool);
}
