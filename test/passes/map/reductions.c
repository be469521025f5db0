// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=3,8 --qemu

#include "Inputs/data.h"

enum { N = 5003 };
short x[N];
unsigned char levels[N];
unsigned bins[256], marks[16];

KERNEL void scalars(void) {
  long long sum = 7;
  unsigned product = 3, parity = 0, common = -1;
  short most = -9;
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++) {
    sum -= x[i] * x[i];
    product *= x[i] | 1;
    parity ^= x[i];
    common &= x[i] | 0x55;
    if (x[i] > most)
      most = x[i];
  }
  printf("%lld %x %x %x %d\n", sum, product, parity, common, most);
}

KERNEL void histogram(void) {
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++)
    bins[levels[i]] += x[i] * x[i] / (levels[i] + 1);
}

KERNEL void not_reductions(void) {
  unsigned sum = 0, mixed = 1;
  // expected-remark@+1 {{not shared among the cores: each iteration hands a value}}
  for (int i = 0; i < N; i++)
    levels[i] = sum += x[i];
  // expected-remark@+1 {{not shared among the cores: each iteration hands a value}}
  for (int i = 0; i < N; i++)
    mixed = (mixed + x[i]) ^ levels[i];
  // expected-remark@+1 {{may depend on each other through 'marks[}}
  for (int i = 0; i < N; i++) {
    marks[i & 3] = 1;
    marks[levels[i] & 15] += i;
  }
  printf("%x\n", mixed);
}

int main(void) {
  FILL(x);
  FILL(levels);
  FILL(bins);
  scalars();
  histogram();
  not_reductions();
  SHOW(bins);
  SHOW(marks);
}
