// Flags replace the target's numbers, and the remarks show what was chosen.
// DEFINE: %{remarks} = dspc -O3 -march=x86-64-v3 -Rpass=dspc -fno-caret-diagnostics -S %s -o %t.s
// RUN: %{remarks} 2>&1 | FileCheck %s --check-prefix=USUAL
// USUAL: given 16 registers of 256 bits and caches of 32 and 1024 KiB
// USUAL: packed 'b[k][j]' into 16384 bytes of stack

// RUN: %{remarks} --dspc-l1=8k --dspc-l2=2M --dspc-registers=32 2>&1 | FileCheck %s --check-prefix=TUNED
// TUNED: given 32 registers of 256 bits and caches of 8 and 2048 KiB
// TUNED: packed 'b[k][j]' into 8192 bytes of stack

// In real-time code no frame grows past the cap, and nothing is allocated.
// RUN: %{remarks} -fdspc-realtime -Werror -Rpass-missed=dspc 2>&1 | FileCheck %s --check-prefix=REALTIME
// RUN: %{remarks} -fdspc-realtime=4K -Werror 2>&1 | not grep packed
// RUN: %same-output --each-width %s -O3 -fdspc-realtime=6K
// REALTIME: packed 'b[k][j]' into 4096 bytes of stack

// RUN: not %{remarks} --dspc-l1=12 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not %{remarks} --dspc-l1=4096M 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not %{remarks} --dspc-l1=large 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: invalid value in '--dspc-l1={{.+}}'; write --dspc-l1=N with a whole number from 1024 to 1073741824, which may end in K or M

// RUN: not dspc --machine=quad-dsp -fparallelize -c %s 2>&1 | FileCheck %s --check-prefix=MACHINE
// MACHINE: error: '-fparallelize' is for a host

#include "Inputs/data.h"

KERNEL multiply(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  FOR_EACH_SIZE(n) {
    void *c = newFloats(n * n);
    multiply(n, c, newFloats(n * n), newFloats(n * n));
    printDigest("product", c, n * n);
  }
}
