// A guard follows no pointer that the nest may have replaced before it follows it.
#include <stdio.h>
enum { BANDS = 8, N = 256, K = 64 };
struct Band {
  int taps;
} pool[BANDS], *slots[BANDS];
float x[N + K], h[BANDS][K], y[BANDS][N];
__attribute__((noinline)) void filter(struct Band **slots, struct Band **leader,
                                      int bands, int n) {
  for (int b = 0; b < bands; b++) {
    slots[b] = &pool[b];
    for (int i = 0; i < n; i++) {
      float s = 0;
      for (int k = 0; k < (*leader)->taps; k++)
        s += h[b][k] * x[i + k];
      y[b][i] = s;
    }
  }
}
int main(void) {
  volatile int bands = BANDS, n = N;
  struct Band **volatile leader = &slots[0];
  pool[0].taps = K;
  for (int i = 0; i < N + K; i++)
    x[i] = i % 7;
  for (int i = 0; i < BANDS * K; i++)
    h[i / K][i % K] = i % 3;
  filter(slots, leader, bands, n);
  double sum = 0;
  for (int i = 0; i < BANDS * N; i++)
    sum += y[i / N][i % N] * (i % 11);
  printf("%.1f\n", sum);
}
