// Each lane keeps an extreme of its own, with its place.
// REQUIRES: avx2
// RUN: %same-output --each-width %s -O2
// RUN: %same-output --each-width %s -O2 -fdspc-force
// DEFINE: %{remarks} = dspc -O2 -march=znver4 -fno-specialize -fno-caret-diagnostics -Rpass=dspc -c %s -o %t.o
// RUN: %{remarks} 2>&1 | grep -E 'extremes.c:.*(vectorized)' | FileCheck %s --implicit-check-not=remark

#define ELEMENT float
#include "../Inputs/cases.h"

CASE(first_largest) {
  T best = a[0];
  int at = 0;
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 1; i < m * n; i++)
    if (a[i] > best)
      best = a[i], at = i;
  c[0] = best, note(at);
}

CASE(last_least_and_more) {
  T best = 9;
  int at = -1, last = -1, count = 5;
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m * n; i++) {
    if (best >= a[i] * b[i])
      best = a[i] * b[i], at = i;
    if (b[i] > 3)
      last = i, count += i;
  }
  c[0] = best, note(at), note(last), note(count);
}

// A NaN wins here, and then loses to the next number.
CASE(not_an_order) {
  T best = 0;
  for (int i = 0; i < m * n; i++)
    best = best > a[i] ? best : a[i];
  c[0] = best;
}

// The number comes out of a network of choices, with 2^32 ways through it.
#define MIX(k) w = a[i + k] > 0 ? u : v, v = b[i + k] > 0 ? v : u, u = w;
#define MIX8(k)                                                                \
  MIX(k)                                                                       \
  MIX(k + 1) MIX(k + 2) MIX(k + 3) MIX(k + 4) MIX(k + 5) MIX(k + 6) MIX(k + 7)
CASE(network) {
  T best = 0;
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < m * n; i++) {
    T u = a[i], v = b[i], w;
    MIX8(0) MIX8(8) MIX8(16) MIX8(24);
    best = u > best ? u : best;
  }
  c[0] = best;
}

CASE(running_maximum) {
  T best = 0;
  for (int i = 0; i < m * n; i++)
    c[i] = best = a[i] > best ? a[i] : best;
}

CASES(first_largest, last_least_and_more, not_an_order, network,
      running_maximum)
