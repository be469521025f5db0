float samples[1031], taps[32], filtered[1000];

__attribute__((noinline)) void filter(void) {
  for (int t = 0; t < 1000; t++) {
    float sum = 0;
    for (int k = 0; k < 32; k++)
      sum += taps[k] * samples[t + k];
    filtered[t] = sum;
  }
}
