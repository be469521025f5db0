// Runs some kernels at many sizes, and prints what they leave in memory.

#include <stdio.h>

#define KERNEL(name)                                                           \
  __attribute__((noinline)) void name(float *c, const float *a, float *t,      \
                                      const int *at, int n, int m)

typedef void Kernel(float *, const float *, float *, const int *, int, int);

static float c[20000], a[20000], t[20000];
static int at[2000];

static void run(Kernel *kernel, int n, int m, int shift) {
  for (int i = 0; i < 20000; i++)
    a[i] = (float)(i % 23) / 7, c[i] = (float)(i % 5), t[i] = (float)(i % 3);
  for (int i = 0; i < 2000; i++)
    at[i] = i * 7 % 41 - 9;
  kernel(c + 50, shift ? c + shift : a + 50, t + 50, at, n, m);
  double sum = 0;
  for (int i = 0; i < 20000; i++)
    sum += (c[i] + 3.0 * t[i]) * (i % 13 + 1);
  printf("%a\n", sum);
}

// In the last call of each, the input overlaps the output.
#define KERNELS(...)                                                           \
  int main(void) {                                                             \
    Kernel *const all[] = {__VA_ARGS__};                                       \
    for (unsigned one = 0; one < sizeof all / sizeof *all; one++) {            \
      for (int m = 0; m < 20; m++)                                             \
        run(all[one], 1 + m * m, m, 0);                                        \
      run(all[one], 3, 1500, 0);                                               \
      run(all[one], 0, 5, 0);                                                  \
      run(all[one], 37, 3, 60);                                                \
    }                                                                          \
  }
