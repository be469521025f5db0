// A ring that a loop goes round at most once has no dependence.

// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=4

// The guard lets the first call of `once` through, though it passes the end.
// RUN: dspc -O3 --machine=quad-dsp %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t --measure=once --stats=%t.json
// RUN: %python -c "import json; run = json.load(open('%t.json'))['measure']; \
// RUN:   assert run['cores'][3]['compute_cycles'] > 0, run"

#include "Inputs/data.h"

enum { LENGTH = 700, BLOCK = 600, TAPS = 16 };
unsigned ring[LENGTH], in[2 * LENGTH + TAPS];

static inline unsigned filter(int at) {
  unsigned sum = 0;
  for (int k = 0; k < TAPS; k++)
    sum += in[at + k] * in[k];
  return sum;
}

KERNEL void once(unsigned start) {
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (unsigned n = 0; n < BLOCK; n++)
    ring[(start + n) % LENGTH] = filter(n);
}

KERNEL void twice(unsigned start) {
  for (unsigned n = 0; n < LENGTH + 1; n++)
    ring[(start + n) % LENGTH] = filter(n);
}

int main(void) {
  FILL(in);
  once(500 + zero);
  SHOW(ring);
  // The sum wraps around too, and then meets the same elements again.
  once(-350 + zero);
  SHOW(ring);
  twice(3 + zero);
  SHOW(ring);
}
