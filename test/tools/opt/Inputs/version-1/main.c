#include <stdio.h>

extern int in[64][64], out[64];
void kernel(int n, int stride);

int main(void) {
  for (int i = 0; i < 64 * 64; i++)
    in[i / 64][i % 64] = i;
  kernel(64, 1);
  kernel(20, 3);
  printf("%d %d %d\n", out[0], out[3], out[63]);
}
