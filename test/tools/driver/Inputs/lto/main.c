#include <stdio.h>

void filter(float *y, const float *x, const float *h, int n, int taps),
    swell(float *y, int n);
void shaped(float *y, const float *x, int n);
static float x[1100], y[1000];

int main(int argc, char **argv) {
  for (int i = 0; i < 1100; i++)
    x[i] = (float)(i % 13) / 7;
  filter(y, x, x + 5, 999 + argc, 40 + argc);
  shaped(y, x, 900 + argc);
  swell(y, argc * 9);
  printf("%a %a\n", y[8], y[999]);
}
