// LLVM folds a multiply-add and a math call with other rounding than they have
// at run time, so no clone may bring constants to them.
// RUN: %same-output --each-width %s -O3
// RUN: %same-output --each-width %s -O2 -fno-math-errno
// RUN: dspc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=dspc -Rpass-missed=dspc 2>&1 \
// RUN:   | grep 'remark:.*cloned' | sort -t: -k2,2n -s \
// RUN:   | FileCheck %s --implicit-check-not=remark:

// RUN: dspc -O3 -ffp-contract=off -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix=APART
// APART: t ramp_12

#include <math.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))
static const float table[] = {0.1f, 0.7f, 1.3f, 2.9f, 3.3f, 4.1f, 5.7f, 6.1f,
                              7.3f, 8.9f, 9.7f, 1.1f, 2.3f, 3.7f, 4.9f, 5.3f};
static volatile float start = 0.3f;
float in[16], out[16];

KEEP void ramp(int n) {
  for (int i = 0; i < n; i++)
    out[i] = (float)i * 0.1f - 0.7f;
}

// Constant factors are enough, and fold as unfused.
KEEP void factors(int n) {
  for (int i = 0; i < n; i++)
    out[i] = (float)i * 0.1f - in[i];
}

KEEP void squares(const float *x, int n) {
  for (int i = 0; i < n; i++)
    out[i] = x[i] * x[i] - 7.7f;
}

KEEP void stored(int n) {
  float copy[16];
  for (int i = 0; i < n; i++)
    copy[i] = (float)i / 7;
  for (int i = 0; i < n; i++)
    out[i] = copy[i] * 1.1f - 0.9f;
}

static float shade(int i) { return tanhf((float)i / 11); }
KEEP void shades(int n) {
  for (int i = 0; i < n; i++)
    out[i] = shade(i);
}

KEEP int pick(int mode) { return mode > 2 ? mode + 4 : (int)start; }
KEEP void picked(void) {
  // CHECK: remark: 'pick(3)' not cloned: constants could reach the multiply-add in line [[@LINE+1]],
  out[0] = (float)pick(3) * 0.1f - 0.7f;
  // CHECK: remark: cloned 'pick(1)'
  out[1] = (float)pick(1);
}

KEEP int is_constant(int n) { return n > 0 && __builtin_constant_p(n); }

// One factor is data, and a sum that starts at zero rounds nothing.
KEEP void filter(const float *x, const float *taps, int n, float gain) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * taps[i];
  out[0] = sum * gain + x[0];
}

// A square root is rounded the same everywhere.
KEEP void roots(int n) {
  for (int i = 0; i < n; i++)
    out[i] = sqrtf((float)i) + sinf(in[i]);
}

KEEP static void show(void) {
  for (int i = 0; i < 16; i++)
    printf("%a%c", out[i], i == 15 ? '\n' : ' ');
}

int main(void) {
  for (int i = 0; i < 16; i++)
    in[i] = start * (float)i / 3;
  // CHECK: remark: 'ramp(12)' not cloned: constants could reach the multiply-add in line {{[0-9]+}}, whose result can differ at compile time; -ffp-contract=off avoids that
  ramp(12), show();
  // CHECK: remark: 'factors(12)' not cloned: constants could reach the multiply-add
  factors(12), show();
  // CHECK: remark: 'squares(_, 12)' not cloned: constants could reach the multiply-add
  squares(table, 12), show();
  // CHECK: remark: 'stored(12)' not cloned: constants could reach the multiply-add
  stored(12), show();
  // CHECK: remark: 'shades(12)' not cloned: constants could reach 'tanhf'
  shades(12), show();
  picked(), show();
  // CHECK: remark: 'is_constant(3)' not cloned: constants could reach '__builtin_constant_p'
  printf("%d\n", is_constant(3));
  // CHECK: remark: cloned 'filter(_, _, 12, 0.7)'
  filter(in, table, 12, 0.7f), show();
  // CHECK: remark: cloned 'roots(12)'
  roots(12), show();
  return 0;
}
