// A nest has its own copy of a local array, which counts against the cap.
// DEFINE: %{remarks} = dspc -O3 -march=x86-64-v3 -Rpass=dspc -Rpass-missed=dspc -S %s -o %t.s
// RUN: %{remarks} -fdspc-realtime=16K 2>&1 | FileCheck %s --check-prefix=FITS
// RUN: %{remarks} -fdspc-realtime=5K 2>&1 | FileCheck %s --implicit-check-not=vectorized
// FITS: remark: vectorized
// CHECK: its local arrays need more stack than -fdspc-realtime allows

void filter(int n, int taps, float *y, const float *x, const float *h) {
  for (int block = 0; block < n; block++) {
    float sums[512];
    for (int i = 0; i < 512; i++) {
      float sum = 0;
      for (int k = 0; k < taps; k++)
        sum += x[block * 512 + i + k] * h[k];
      sums[i] = sum;
    }
    for (int i = 0; i < 512; i++)
      y[block * 512 + i] = sums[511 - i];
  }
}
