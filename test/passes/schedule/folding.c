// LLVM rounds a multiply-add of constants its own way, so a nest in which
// unrolling could make one is left to clang.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64 -fdspc-force -Rpass-missed=dspc -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ANY --implicit-check-not='could reach'
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass-missed=dspc -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=ANY,FUSED --implicit-check-not='could reach'

// Without contraction there is no such op.
// RUN: dspc -O3 -march=x86-64-v3 -ffp-contract=off -fdspc-force -Rpass=dspc -Rpass-missed=dspc \
// RUN:   -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=APART --implicit-check-not='could reach'

#include "Inputs/data.h"

static const float gains[] = {0.1f, 0.7f, 1.3f}, trims[] = {0.3f, 1.1f, 0.9f};

// Two constant factors are folded unfused, which only a fused target notices.
KERNEL constant_factors(int n, float *a) {
  // APART-DAG: :[[@LINE+3]]:3: remark: vectorized loop 'i'
  // FUSED-DAG: :[[@LINE+2]]:3: remark: {{.+}} could reach the multiply-add
  // FUSED-DAG: :[[@LINE+2]]:5: remark: {{.+}} could reach the multiply-add
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      a[i] += gains[k] * trims[k];
}

// Three constants are folded fused, whatever the target.
KERNEL all_constant(int n, float *a) {
  // APART-DAG: :[[@LINE+3]]:3: remark: vectorized loop 'i'
  // ANY-DAG: :[[@LINE+2]]:3: remark: {{.+}} could reach the multiply-add
  // ANY-DAG: :[[@LINE+2]]:5: remark: {{.+}} could reach the multiply-add
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      a[i] *= gains[k] * trims[k] + 0.2f;
}

// A factor that is data is never folded, so there is no remark.
KERNEL data_factor(int n, float *a) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      a[i] = a[i] * gains[k] + trims[k];
}

__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    float *a = newFloats(n);
    constant_factors(n, a);
    all_constant(n, a);
    data_factor(n, a);
    printDigest("a", a, n);
  }
}
