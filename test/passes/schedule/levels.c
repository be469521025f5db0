// REQUIRES: sse2
// Without -march, a nest has wider code for the processors that can run it.
// RUN: clang-22 -O2 %s -o %t.clang && %t.clang > %t.expected
// RUN: dspc -O2 -c %s -o %t.o && clang-22 %t.o -o %t
// RUN: %t | diff %t.expected -
// RUN: qemu-x86_64 -cpu qemu64 %t | diff %t.expected -
// RUN: qemu-x86_64 -cpu max,-avx2 %t | diff %t.expected -
// RUN: dspc -O2 -fdspc-levels=avx512,SSE2,avx2 -fno-dspc-race %s -o %t
// RUN: %t | diff %t.expected -
// RUN: qemu-x86_64 -cpu qemu64 %t | diff %t.expected -
// RUN: qemu-x86_64 -cpu max %t | diff %t.expected -
// RUN: dspc -O2 --emit=imported -fdspc-levels=sse2,avx2 %s -o %t.mlir
// RUN: dspc -O2 %t.mlir -o %t && qemu-x86_64 -cpu qemu64 %t | diff %t.expected -

// RUN: dspc -O2 -S %s -o - | FileCheck %s --implicit-check-not=vfmadd --implicit-check-not=zmm
// CHECK-LABEL: {{^}}filter:
// CHECK-NOT: ymm
// CHECK-LABEL: {{^}}filter.nest.fast:
// CHECK: vmulps {{.*}}ymm

// RUN: dspc -O2 -S -fdspc-levels=avx512 -ffp-contract=fast %s -o - \
// RUN:   | FileCheck %s --check-prefix=WIDEST --implicit-check-not=vfmadd
// WIDEST: vmulps {{.*}}zmm

// RUN: dspc -O2 -S -march=x86-64 %s -o - | FileCheck %s --check-prefix=OWN --implicit-check-not=ymm
// RUN: dspc -O2 -S -mno-avx %s -o - | FileCheck %s --check-prefix=OWN --implicit-check-not=ymm
// RUN: dspc -O2 -S -mprefer-vector-width=128 %s -o - | FileCheck %s --check-prefix=OWN --implicit-check-not=ymm
// RUN: dspc -O2 -S -fdspc-levels=sse2 %s -o - | FileCheck %s --check-prefix=OWN --implicit-check-not=ymm
// OWN: filter.nest.fast:

// RUN: not dspc -O2 -S -fdspc-levels=avx3 %s 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: invalid value in '-fdspc-levels=avx3'; the levels are sse2, avx2 and avx512

#include "Inputs/data.h"

KERNEL filter(int n, int taps, float *y, const float *x, const float *h) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] * h[k] + x[i + k] / 4;
    y[i] = sum;
  }
}

int main(void) {
  for (int n = 1; n < 1000; n += 1 + n) {
    float *x = newFloats(n + 40), *h = newFloats(40), *y = newFloats(n);
    filter(n, 40, y, x, h);
    printDigest("y", y, n);
  }
}
