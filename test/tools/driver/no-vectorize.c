// The flags and the pragma that turn off clang's vectorizer turn off dspc's.
// DEFINE: %{compile} = dspc -O3 -march=x86-64-v3 -Rpass=dspc -S %s -o - 2>&1
// RUN: %{compile} | FileCheck %s --check-prefix=VECTORS
// RUN: %{compile} -fno-vectorize -fvectorize | FileCheck %s --check-prefix=VECTORS
// VECTORS: remark: vectorized loop 'i'
// VECTORS: vfmadd{{[0-9]+}}ps

// DEFINE: %{scalar} = FileCheck %s --implicit-check-not=vectorized --implicit-check-not='vfmadd{{[0-9]+}}ps'
// RUN: %{compile} -fno-vectorize | %{scalar}
// RUN: %{compile} -fno-tree-vectorize -fdspc-force | %{scalar}
// RUN: %{compile} -DOUTER | %{scalar}
// RUN: %{compile} -DINNER | %{scalar}
// CHECK: vfmadd{{[0-9]+}}ss

static inline float dot(const float *x, const float *h, int taps) {
  float sum = 0;
#ifdef INNER
#pragma clang loop vectorize(disable)
#endif
  for (int k = 0; k < taps; k++)
    sum += h[k] * x[k];
  return sum;
}

void filter(int n, int taps, float *y, const float *x, const float *h) {
#ifdef OUTER
#pragma clang loop vectorize(disable)
#endif
  for (int i = 0; i < n; i++)
    y[i] = dot(x + i, h, taps);
}
