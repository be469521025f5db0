// Arrays far larger than the banks stream through two buffers.

// RUN: %remarks --machine=octo-tile
// RUN: %same-mapped --cores=8

// So transfers overlap the work: a core waits for less than a fifth of the time
// that it computes, while the bus is busy for longer than that.
// RUN: dspc -O3 --machine=octo-tile %s -o %t
// RUN: dspc-sim --machine=octo-tile %t --measure=stream --stats=%t.json
// RUN: %python -c "import json; run = json.load(open('%t.json'))['measure']; \
// RUN:   core = run['cores'][1]; limit = core['compute_cycles'] / 5; \
// RUN:   assert core['dma_wait_cycles'] < limit < run['bus_busy_cycles'], run"

#include "Inputs/data.h"

enum { N = 70001, ROWS = 40, COLUMNS = 1003 };
unsigned in[N], out[N], matrix[ROWS * COLUMNS];

KERNEL void stream(void) {
  // expected-remark@+2 {{'in' stays in one piece: its pieces do not fit}}
  // expected-remark-re@+1 {{moves 'in', 'out' through the banks by DMA, for {{[0-9]+}} iterations at a time, with two buffers}}
  for (int i = 0; i < N; i++)
    out[i] += in[N - 1 - i] / (i | 1u);
}

KERNEL void columns(void) {
  // expected-remark-re@+1 {{moves 'matrix' through the banks by DMA, for {{.*}}, with two buffers}}
  for (int c = 0; c < COLUMNS; c++) {
    unsigned sum = 0;
    for (int r = 0; r < ROWS; r++)
      matrix[r * COLUMNS + c] = sum = sum * 3 + matrix[r * COLUMNS + c];
  }
}

// A loop that one core has to run still gets its transfers.
KERNEL void recurrence(void) {
  unsigned state = 0;
  // expected-remark@+1 {{moves 'in', 'out' through the banks by DMA}}
  for (int i = 0; i < N; i++)
    in[i] = state = state * 5 + out[i];
}

int main(void) {
  FILL(in);
  FILL(out);
  FILL(matrix);
  stream();
  columns();
  recurrence();
  SHOW(in);
  SHOW(matrix);
}
