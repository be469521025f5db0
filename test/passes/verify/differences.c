// A call that breaks the promise of `restrict` makes a nest differ from its source, and the
// program stops with the place, the array and the element.
// RUN: dspc -O3 -fdspc-verify -c %s -o %t.o && cc %t.o -o %t
// RUN: %t | grep -x done
// RUN: not --crash %t array 2>&1 | FileCheck %s --check-prefix=ARRAY
// RUN: not --crash %t value 2>&1 | FileCheck %s --check-prefix=VALUE

// RUN: dspc -O3 -g -march=native -fPIC -fparallelize -fdspc-force -fdspc-verify %s -o %t
// RUN: env OMP_NUM_THREADS=2 %t | grep -x done
// RUN: env OMP_NUM_THREADS=2 not --crash %t array 2>&1 | FileCheck %s --check-prefix=ARRAY

// The last of the two flags wins.
// RUN: dspc -O3 -fdspc-verify -fno-dspc-verify %s -o %t && %t array | grep -x done

// RUN: dspc -O3 --machine=mcu-rv32 -fdspc-force -fdspc-verify %s -o %t.elf
// RUN: dspc-sim --machine=mcu-rv32 %t.elf | grep -x done
// RUN: dspc -O3 --machine=mcu-rv32 -fdspc-force -fdspc-verify -DWRONG='"array"' %s -o %t.elf
// RUN: not dspc-sim --machine=mcu-rv32 %t.elf 2>&1 | FileCheck %s --check-prefix=ARRAY

#include <stdio.h>

enum { N = 203, Taps = 32 };

__attribute__((noinline)) void filter(int n, int taps, float *restrict y,
                                      const float *x) {
  // ARRAY: differences.c:[[@LINE+2]]:3: dspc: the optimized nest gives 0x{{[0-9a-f]+}} ({{.+}}), and the source 0x{{[0-9a-f]+}} ({{.+}}),
  // ARRAY-SAME: for element 1 of 'y', stored by 'y[i]' in line [[@LINE+5]]
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] / 16;
    y[i] = sum;
  }
}

__attribute__((noinline)) float add_columns(int n, float *restrict sums,
                                            const float *a, const float *peek) {
  float seen = 0;
  // VALUE: differences.c:[[@LINE+1]]:3: dspc: {{.+}} for the last value of 'seen'
  for (int r = 0; r < n; r++) {
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        sums[j] += a[i * n + j];
    seen += *peek;
  }
  return seen;
}

float x[N + Taps], y[N], a[32 * 32];

int main(int argc, char **argv) {
#ifndef WRONG
#define WRONG (argc > 1 ? argv[1] : "")
#endif
  volatile int n = N, taps = Taps;
  for (int i = 0; i < 32 * 32; i++)
    a[i] = x[i % (N + Taps)] = (float)(i % 7 + 1);
  float *volatile to = *WRONG == 'a' ? x + Taps - 1 : y;
  filter(n, taps, to, x);
  float *volatile peek = *WRONG == 'v' ? y : x;
  x[0] = add_columns(taps, y, a, peek);
  puts("done");
}
