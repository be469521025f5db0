#include <stdio.h>

extern float samples[1031], taps[32], filtered[1000];
void filter(void);

int main(void) {
  for (int t = 0; t < 1031; t++)
    samples[t] = t;
  for (int k = 0; k < 32; k++)
    taps[k] = 1;
  filter();
  // 999 + 1000 + ... + 1030
  printf("last %d\n", (int)filtered[999]);
}
