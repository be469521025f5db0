// A nest that is interchanged under its guard still gives clang's results where
// the guard fails: when arrays overlap, and when rows do.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -c %s -o %t.o 2>&1 | FileCheck %s

#include <stdio.h>

enum { Rows = 9, Columns = 21, Size = 3 * Rows * Columns };

__attribute__((noinline)) void mix(int rows, int columns, int stride,
                                   unsigned *to, unsigned *from) {
  // CHECK: fallback.c:[[@LINE+2]]:{{.+}} interchanged loop 'i' with loop 'j'
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      to[i * stride + j] = to[i * stride + j] * 3 + from[i * stride + j];
}

static void try(int stride, int distance) {
  unsigned memory[Size], *to = memory + Size / 3, hash = 0;
  for (int i = 0; i < Size; i++)
    memory[i] = i * i;
  mix(Rows, Columns, stride, to, to + distance);
  for (int i = 0; i < Size; i++)
    hash = hash * 31 + memory[i];
  printf("%d %d: %x\n", stride, distance, hash);
}

int main(void) {
  for (int distance = -Rows * Columns; distance <= Rows * Columns; distance++)
    try(Columns, distance);
  for (int stride = -Columns; stride <= Columns; stride++)
    try(stride, Rows * Columns);
}
