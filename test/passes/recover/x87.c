// Arithmetic on the x87 is left to clang.
// DEFINE: %{remarks} = dspc -O3 -fdspc-force -Rpass=dspc -Rpass-missed=dspc -S %s -o %t.s
// RUN: %{remarks} --target=x86_64-linux-gnu -DT="long double" 2>&1 | FileCheck %s --check-prefix=LONG
// RUN: not grep nest.fast %t.s
// LONG: remark: loop left to clang: it computes in long double
// RUN: %{remarks} --target=i686-linux-gnu -mno-sse -DT=float 2>&1 | FileCheck %s --check-prefix=EXCESS
// RUN: not grep nest.fast %t.s
// RUN: %{remarks} --target=i686-linux-gnu -march=pentium3 -DT=double 2>&1 | FileCheck %s --check-prefix=EXCESS
// EXCESS: remark: loop left to clang: the x87 rounds the arithmetic in line
// RUN: %{remarks} --target=i686-linux-gnu -msse2 -DT=double 2>&1 | FileCheck %s --check-prefix=SSE
// SSE: remark: vectorized loop 'i'

void filter(int n, int taps, T *y, const T *x, const T *h) {
  for (int i = 0; i < n; i++) {
    T sum = 0;
    for (int k = 0; k < taps; k++)
      sum += h[k] * x[i + k];
    y[i] = sum;
  }
}
