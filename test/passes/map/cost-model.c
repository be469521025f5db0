// Loops that one core runs faster stay there, and the program has no fork.

// RUN: %remarks --machine=quad-dsp
// RUN: dspc -O3 --machine=quad-dsp %s -o %t.plain
// RUN: llvm-nm %t.plain | FileCheck %s --implicit-check-not=dspc_fork
// CHECK: T main

// Cores that the program leaves asleep count as idle.
// RUN: dspc-sim --machine=quad-dsp %t.plain --stats=%t.json
// RUN: %python -c "import json; core = json.load(open('%t.json'))['cores'][3]; \
// RUN:   assert core['idle_cycles'] > 100 * core['barrier_cycles'], core"

// Forced, they are slower.
// RUN: dspc -O3 --machine=quad-dsp -fdspc-force %s -o %t.forced
// RUN: dspc-sim --machine=quad-dsp %t.plain --measure=kernel 2> %t.cycles
// RUN: dspc-sim --machine=quad-dsp %t.forced --measure=kernel 2>> %t.cycles
// RUN: awk '{ n[NR] = $NF } END { exit !(0 < n[1] && n[1] < n[2]) }' %t.cycles

#include "Inputs/data.h"

enum { N = 4000 };
int few[16], from[3 * N], to[N];
// Keeps both arrays whole, in the banks of core 0.
int *volatile seen[] = {from, to};

KERNEL void kernel(void) {
  // expected-remark@+1 {{not shared among the cores: it is too short}}
  for (int i = 0; i < 16; i++)
    few[i] = few[i] * 3 + 1;
  // The bus would take longer than the work.
  // expected-remark@+1 {{not shared among the cores: one is estimated to be as fast}}
  for (int i = 0; i < N; i++)
    to[i] = from[3 * i] + 1;
}

// Arrays on the stack are in the banks already.
// RUN: dspc -O3 --machine=quad-dsp -Rpass=dspc %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STACK --implicit-check-not=moves --allow-empty
// STACK-NOT: shared the loop
KERNEL unsigned on_the_stack(void) {
  unsigned keys[96], counts[128] = {0};
  FILL(keys);
  for (int i = 0; i < 96; i++)
    counts[keys[i] % 128] += i;
  return counts[zero];
}

int main(void) {
  kernel();
  printf("%u\n", on_the_stack());
  return seen[1][N - 1] + few[15] - 2;
}
