// Remarks stand at the source's lines and use its words, with or without -g.
// DEFINE: %{compile} = dspc -O3 -march=x86-64-v3 -S %s -o %t.s -fno-caret-diagnostics
// RUN: %{compile} -Rpass=dspc -Rpass-missed=dspc 2>&1 | FileCheck %s --check-prefixes=DONE,MISSED
// RUN: %{compile} -Rpass=dspc -Rpass-missed=dspc -g 2>&1 | FileCheck %s --check-prefixes=DONE,MISSED

// Each flag shows its own kind, and without one there is silence.
// RUN: %{compile} -Rpass=dspc 2>&1 | FileCheck %s --check-prefix=DONE --implicit-check-not=Rpass-missed
// RUN: %{compile} -Rpass-missed=dspc 2>&1 | FileCheck %s --check-prefix=MISSED --implicit-check-not=Rpass=
// RUN: %{compile} 2>&1 | count 0

// Asking for remarks does not change the code.
// RUN: cp %t.s %t.quiet.s
// RUN: %{compile} -Rpass=dspc -Rpass-missed=dspc && diff %t.quiet.s %t.s

void project(int n, float *out, float *in, float *basis) {
  // DONE-DAG: source-names.c:[[@LINE+4]]:3: remark: unrolled loop 'frame' by {{[0-9]+}} and jammed its inner loops [-Rpass=dspc]
  // DONE-DAG: source-names.c:[[@LINE+4]]:5: remark: vectorized loop 'band',
  // DONE-DAG: source-names.c:[[@LINE+4]]:7: remark: tiled loop 'bin' by
  // DONE-DAG: source-names.c:[[@LINE+4]]:{{[0-9]+}}: remark: packed 'basis[band * n + bin]' into
  for (int frame = 0; frame < n; frame++)
    for (int band = 0; band < n; band++)
      for (int bin = 0; bin < n; bin++)
        out[frame * n + band] += in[frame * n + bin] * basis[band * n + bin];
}

void decay(int n, float *level) {
  // MISSED-DAG: source-names.c:[[@LINE+1]]:3: remark: loop left to clang: loop 'tick' must keep its order, since its iterations depend on each other through 'level[tick - 1]'{{.*}} [-Rpass-missed=dspc]
  for (int tick = 1; tick < n; tick++)
    level[tick] += level[tick - 1] * 0.5f;
}

void trace(float);

void trace_all(int n, float *level) {
  // MISSED-DAG: source-names.c:[[@LINE+1]]:3: remark: loop left to clang: it calls 'trace', which may have side effects; move the call out of the loop
  for (int tick = 0; tick < n; tick++)
    trace(level[tick]);
}

float scale(int);

#define FADE(level, n)                                                         \
  float factor = scale(n);                                                     \
  for (int tick = 1; tick < (n); tick++)                                       \
  (level)[tick] += (level)[tick - 1] * factor

void fade(int n, float *level) {
  // MISSED-DAG: source-names.c:[[@LINE+1]]:3: remark: loop left to clang: the loop on line [[@LINE+1]] must keep its order
  FADE(level, n);
}
