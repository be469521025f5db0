// The filter.c and prog.c that pages name without showing them.
#include <stdio.h>

float samples[4008], taps[32], filtered[3977];

__attribute__((noinline)) void kernel(void) {
  for (int t = 0; t < 3977; t++) {
    float sum = 0;
    for (int k = 0; k < 32; k++)
      sum += taps[k] * samples[t + k];
    filtered[t] = sum;
  }
}

int main(void) {
  for (int t = 0; t < 4008; t++)
    samples[t] = t % 7;
  for (int k = 0; k < 32; k++)
    taps[k] = k;
  kernel();
  printf("%d\n", (int)filtered[1000]);
}
