// A call that is too short for a fork still gets its transfers, so all cores are
// about as fast as one, and both beat the baseline.

// RUN: %python %S/../../bench/cycles.py cores octo-tile %s --tools=%{tools} > %t
// RUN: awk 'NR == 2 { holds = $4 < 1.05 * $3 && $4 < $2 } END { exit !holds }' %t

#include "Inputs/data.h"

int sums[9000], left[9000], right[9000];

KERNEL void add(int *to, const int *x, const int *y, int count) {
  while (count--)
    *to++ = *x++ + *y++;
}

KERNEL void kernel(void) {
  for (int round = 0; round < 50; round++)
    add(sums + round + zero, left + zero, right + round, 40 + zero);
}

int main(void) {
  FILL(left);
  FILL(right);
  kernel();
  SHOW(sums);
}
