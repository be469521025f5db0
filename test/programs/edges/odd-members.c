// Members lie where LLVM puts them, behind vectors of booleans, wide integers and padding.
#include <stdio.h>

enum { N = 203, K = 32 };
typedef _Bool Flags __attribute__((ext_vector_type(4)));
struct WithFlags {
  Flags a, b, c, d, e;
  float value;
} flagged[N + K];
struct WithWide {
  char tag;
  _BitInt(65) count;
  float value;
} wide[N + K];
struct __attribute__((packed)) Packed {
  char tag;
  long double time;
  float value;
} packed[N + K];
float h[K], y[N];

#define CHECK(x)                                                               \
  __attribute__((noinline)) void filter_##x(int n, int taps) {                 \
    for (int i = 0; i < n; i++) {                                              \
      float s = 0;                                                             \
      for (int k = 0; k < taps; k++)                                           \
        s += h[k] * x[i + k].value;                                            \
      y[i] = s;                                                                \
    }                                                                          \
  }                                                                            \
  void check_##x(int n, int taps) {                                            \
    for (int i = 0; i < N + K; i++)                                            \
      x[i].value = i % 7, h[i % K] = i % 3;                                    \
    filter_##x(n, taps);                                                       \
    unsigned sum = 0;                                                          \
    for (int i = 0; i < N; i++)                                                \
      sum = sum * 31 + (unsigned)y[i];                                         \
    printf(#x " %u\n", sum);                                                   \
  }
CHECK(flagged)
CHECK(wide)
CHECK(packed)

int main(void) {
  volatile int n = N, taps = K;
  check_flagged(n, taps);
  check_wide(n, taps);
  check_packed(n, taps);
}
