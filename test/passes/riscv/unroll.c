// RUN: dspc --machine=exposed-rv32 -O3 -Rpass=dspc -S %s -o %t.s 2>&1 \
// RUN:   | grep overlap | FileCheck %s --implicit-check-not=unrolled
// RUN: FileCheck %s --check-prefix=CODE < %t.s
// RUN: dspc --machine=exposed-rv32 -O3 -fno-dspc -Rpass=dspc -S %s -o %t.s 2>&1 | count 0
// RUN: dspc --machine=exposed-rv32 -Os -Rpass=dspc -S %s -o %t.s 2>&1 | count 0

// Without an FPU each product is a call, which nothing overlaps.
// RUN: dspc --machine=exposed-rv32e -O3 -Rpass=dspc -S %s -o %t.s 2>&1 \
// RUN:   | grep overlap | FileCheck %s --check-prefix=SOFT --implicit-check-not=unrolled

// The unrolled body needs no NOP.
// CODE-LABEL: known:
// CODE-NOT: nop
// CODE-COUNT-8: fmul.s
// CODE-NOT: nop
// CODE: ret
void known(float *restrict out, const float *restrict in, float gain) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: unrolled by 8,
  for (int i = 0; i < 1024; i++)
    out[i] = in[i] * gain;
}

// A divisor of the count leaves no remainder.
void divisor(float *restrict out, const float *restrict in, float gain) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: unrolled by 7,
  for (int i = 0; i < 7 * 143; i++)
    out[i] = in[i] * gain;
}

// This one may be short.
int unknown(const int *in, int n) {
  int sum = 0;
  // CHECK-DAG: :[[@LINE+2]]:3: remark: unrolled by 4,
  // SOFT: :[[@LINE+1]]:3: remark: unrolled by 4,
  for (int i = 0; i < n; i++)
    sum += in[i] * in[i];
  return sum;
}

int next(int);

// It declines the rest.
void calls(int *values, int n) {
  for (int i = 0; i < n; i++)
    values[i] = next(values[i]);
}

const int *uncounted(const int *at) {
  while (*at != 0)
    at++;
  return at;
}

void asked_not_to(int *values, int n) {
#pragma nounroll
  for (int i = 0; i < n; i++)
    values[i] *= values[i];
#pragma dspc off
  for (int i = 0; i < n; i++)
    values[i] *= values[i];
}
