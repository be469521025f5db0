// Where clang's vectorizer would split a contracted sum, the bits are those of its scalar code:
// in an optimized nest, and in the loops that it falls back on.
// DEFINE: %{target} =
// DEFINE: %{qemu} =
// DEFINE: %{check} = %clang %{target} -O3 -fno-vectorize -static -fuse-ld=lld %s -o %t \
// DEFINE:   && %{qemu} %t > %t.scalar \
// DEFINE:   && dspc %{target} -O3 -static -fuse-ld=lld %s -o %t && %{qemu} %t | diff %t.scalar -

// REDEFINE: %{target} = --target=aarch64-linux-gnu
// REDEFINE: %{qemu} = qemu-aarch64
// RUN: %{check}
// REDEFINE: %{target} = --target=riscv64-linux-gnu -march=rv64gcv
// REDEFINE: %{qemu} = qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0
// RUN: %{check}

// Without contraction they are clang's own.
// RUN: %cross aarch64 %s
// RUN: %cross riscv64 %s
#include <stdio.h>
#include <string.h>
enum { N = 256, K = 64 };
float x[N + K], h[K], y[N];
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k];
    y[i] = s;
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7 / 3.f;
  for (int i = 0; i < K; i++)
    h[i] = 1.f / (i + 1);
  filter(n, taps);
  filter(n / N, taps);
  unsigned sum = 0, bits;
  for (int i = 0; i < N; i++)
    memcpy(&bits, &y[i], 4), sum = sum * 31 + bits;
  printf("%08x\n", sum);
}
