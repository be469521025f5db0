// The members of a structure with a long double lie where LLVM puts them.
#include <stdio.h>
enum { N = 256, K = 64 };
struct Sample {
  long double time;
  float value;
} x[N + K];
float h[K], y[N];
__attribute__((noinline)) void filter(int n, int taps) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++)
      s += h[k] * x[i + k].value;
    y[i] = s;
  }
}
int main(void) {
  volatile int n = N, taps = K;
  for (int i = 0; i < N + K; i++)
    x[i].value = i % 7;
  for (int i = 0; i < K; i++)
    h[i] = i % 3;
  filter(n, taps);
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += y[i] * (i + 1);
  printf("%.1f\n", sum);
}
