// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=3,8

#include "Inputs/data.h"

enum { ROWS = 61, LENGTH = 32 };
int in[ROWS * LENGTH], out[ROWS * LENGTH], line[LENGTH];

KERNEL void declared_inside(void) {
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int r = 0; r < ROWS; r++) {
    int sorted[LENGTH] = {0};
    for (int k = 0; k < LENGTH; k++)
      sorted[in[r * LENGTH + k] & (LENGTH - 1)] = k;
    for (int k = 0; k < LENGTH; k++)
      out[r * LENGTH + k] = sorted[k] * k;
  }
}

// `line` and `last` keep what the last iteration has left.
KERNEL int filled_first(void) {
  int last = -1;
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int r = 0; r < ROWS; r++) {
    for (int k = 0; k < LENGTH; k++)
      line[k] = in[r * LENGTH + k] * 3 + r;
    for (int k = 0; k < LENGTH; k++)
      out[r * LENGTH + k] += line[LENGTH - 1 - k] * line[k];
    last = line[3];
  }
  return last;
}

// One element comes from an earlier iteration.
KERNEL void filled_in_part(void) {
  // expected-remark@+1 {{may depend on each other through 'line[}}
  for (int r = 0; r < ROWS; r++) {
    for (int k = r & 1; k < LENGTH; k++)
      line[k] = in[r * LENGTH + k];
    for (int k = 0; k < LENGTH; k++)
      out[r * LENGTH + k] += line[LENGTH - 1 - k];
  }
}

int main(void) {
  FILL(in);
  declared_inside();
  printf("%d\n", filled_first());
  SHOW(line);
  filled_in_part();
  SHOW(out);
}
