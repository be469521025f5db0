// A size that the unrolled loop reads is safe to read for its remainder too, so
// the guard does not ask that the remainder runs.
// RUN: dspc -O2 -fdspc-levels=sse2 -fdspc-profile-generate=%t.profile %s -o %t
// RUN: rm -f %t.profile && %t && dspc --print-profile=%t.profile | FileCheck %s
// RUN: %same-output %s -O2

// CHECK: in kernel:
// CHECK-NOT: no index wraps around

#include <stdio.h>
#include <stdlib.h>

static inline float dot(const float *a, const float *b, int j, int p,
                        const int *room) {
  float sum = 0;
  for (int k = 0; k < p; k++) {
    if (j + k >= *room)
      abort();
    sum += a[k] * b[j + k];
  }
  return sum;
}

__attribute__((noinline, weak)) void kernel(int m, int n, int p, const float *a,
                                            const float *b, float *out,
                                            const int *room) {
  for (int i = 0; i < m; i++) {
    int j = 0;
    for (; j < n - 1; j += 2) {
      out[i * n + j] = dot(a + i * p, b, j, p, room);
      out[i * n + j + 1] = dot(a + i * p, b, j + 1, p, room);
    }
    for (; j < n; j++)
      out[i * n + j] = dot(a + i * p, b, j, p, room);
  }
}

static float a[9999], b[9999], out[9999];

int main(int argc, char **argv) {
  int room = 9999;
  for (int i = 0; i < room; i++)
    a[i] = (float)(i % 7) / 3, b[i] = (float)(i % 11) / 7;
  kernel(60 + argc, 99 + argc, 50 + argc, a, b, out, &room);
  printf("%a %a\n", out[0], out[5999]);
}
