// Mapping sees the normal form of a nest whose spelling hides a parallel loop.
// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=3
// RUN: dspc -O3 --machine=quad-dsp -Rpass=dspc %s -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="rewrote the nest"
// RUN: dspc -O3 --machine=quad-dsp -Rpass=dspc -fdspc-disable=assume-checks %s -o %t 2>&1 \
// RUN:   | not grep "normal-form.c:24:.*rewrote the nest"

#include "Inputs/data.h"

#include <stdlib.h>

enum { N = 400, TAPS = 24 };
unsigned in[N + TAPS], out[N], taps[TAPS], history[N + TAPS];

KERNEL _Noreturn void stop(void) {
  SHOW(out);
  exit(0);
}

KERNEL void checked(int room) {
  // CHECK-DAG: :[[@LINE+2]]:3: remark: rewrote the nest in a form that cores can share
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++) {
    unsigned sum = 0;
    for (int k = 0; k < TAPS; k++) {
      if (i + k >= room)
        stop();
      sum += taps[k] * in[i + k];
    }
    out[i] += sum;
  }
}

KERNEL void appended(void) {
  // CHECK-DAG: :[[@LINE+2]]:3: remark: rewrote the nest in a form that cores can share
  // expected-remark@+1 1+ {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++) {
    history[i + TAPS - 1] = in[i];
    unsigned sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += taps[k] * history[i + k];
    out[i] += sum;
  }
}

// No spelling of this has a parallel loop.
KERNEL void fed_back(void) {
  for (int i = 0; i < N; i++) {
    unsigned sum = in[i];
    for (int k = 0; k < TAPS; k++)
      sum += taps[k] * history[i + k];
    history[i + TAPS] = sum >> 9;
  }
}

int main(void) {
  FILL(in);
  FILL(taps);
  checked(N + TAPS + zero);
  appended();
  fed_back();
  SHOW(out);
  SHOW(history);
  checked(N + zero);
}
