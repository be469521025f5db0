// A function in a section of its own calls no code that dspc has put outside it.
// RUN: %run quad-dsp -Rpass-missed=dspc 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: llvm-objdump -t %t.elf | grep -E ' (product|smooth)' | not grep -v fastcode
// RUN: llvm-objdump -d -j fastcode %t.elf | not grep '<dspc_'
// CHECK: 826af66d1462ae2c
// WHY: not shared among the cores: its function has a section of its own

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static uint32_t next(void) {
  static uint32_t state = 9157u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

#define FAST __attribute__((noinline, section("fastcode")))
#define N 96
static float a[N * N], b[N * N], c[N * N];
static volatile int size = N;

FAST void product(float *out, const float *x, const float *y, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += x[i * n + k] * y[k * n + j];
      out[i * n + j] = sum;
    }
}
FAST void smooth(float *out, const float *x, int n, int taps, int step) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i * step + k];
    out[i] += sum;
  }
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i] = next() % 16, b[i] = next() % 16;
  product(c, a, b, size);
  smooth(c, a, 4000, 9, 2), smooth(c, b, 3000, 17, 1);
  printf("%016llx\n", (unsigned long long)checksum(1, c, sizeof c));
}
