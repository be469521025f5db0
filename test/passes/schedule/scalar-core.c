// A core without vectors gets its register block from two jammed loops.
// DEFINE: %{compile} = dspc --machine=exposed-rv32 -O3 -ffp-contract=off %s
// RUN: %{compile} -Rpass=dspc -c -o %t.o 2>&1 | FileCheck %s --implicit-check-not=vectorized
// RUN: %{compile} --emit=scheduled -o - | not grep 'vector\.'
// RUN: %on-machine %s --machines=exposed-rv32,mcu-rv32

#include <stdio.h>

// No block size divides it.
#define N 31

float a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void product(void) {
  // CHECK-DAG: :[[@LINE+2]]:3: remark: unrolled loop 'i' by {{[2-9]}} and jammed
  // CHECK-DAG: :[[@LINE+2]]:5: remark: unrolled loop 'j' by {{[2-9]}} and jammed
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      float sum = 0;
      for (int k = 0; k < N; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

int main(void) {
  for (int i = 0; i < N * N; i++) {
    a[i / N][i % N] = (float)(i % 13) / 7;
    b[i / N][i % N] = (float)(i % 17) / 3;
  }
  product();
  for (int i = 0; i < N * N; i++)
    printf("%d\n", (int)(c[i / N][i % N] * 65536));
}
