// -fdspc-force overrides the cost model, but not the dependences.
// DEFINE: %{remarks} = dspc -O3 -march=x86-64-v3 -Rpass=dspc -Rpass-missed=dspc -S %s -o %t.s -fno-caret-diagnostics
// RUN: %{remarks} 2>&1 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=Rpass=
// RUN: not grep nest %t.s
// RUN: %{remarks} -fdspc-force 2>&1 | FileCheck %s --check-prefix=FORCED
// RUN: grep 'short_filter.nest.fast:' %t.s

void short_filter(float *y, float *x, float *h) {
  // PLAIN: force.c:[[@LINE+2]]:3: remark: loop left to clang
  // FORCED: force.c:[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < 8; i++)
    for (int k = 0; k < 17; k++)
      y[i] += h[k] * x[i + k];
}

void decay(int n, float *level) {
  // PLAIN: force.c:[[@LINE+2]]:3: remark: loop left to clang
  // FORCED: force.c:[[@LINE+1]]:3: remark: rebuilt loop 'tick' in the same
  for (int tick = 1; tick < n; tick++)
    level[tick] += level[tick - 1] * 0.5f;
}
