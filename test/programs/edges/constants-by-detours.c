// Constants reach a multiply-add or a math call through memory, tests and choices.
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 256, TAPS = 64 };
float x[N + TAPS], h[TAPS], y[N], z[N], gain;
int q[N];

#define KERNEL __attribute__((noinline)) void
#define FILTER(...)                                                            \
  for (int i = 0; i < n; i++) {                                                \
    float s = 0;                                                               \
    for (int k = 0; k < taps; k++)                                             \
      s += h[k] * x[i + k];                                                    \
    z[i] = s;                                                                  \
    __VA_ARGS__;                                                               \
  }

KERNEL stored_before(int n, int taps) {
  gain = 0.3f;
  FILTER()
  y[0] = gain * 0.7f - 0.2f;
}

KERNEL math_behind(int n, int taps) {
  gain = 0.7f;
  FILTER()
  y[0] = tanhf(gain), y[1] = sinhf(gain), y[2] = atanf(gain);
}

struct Stage {
  float gain, out[N];
};
void run_stage(struct Stage *stage, int n, int taps){
    FILTER(stage -> out[i] = s)} KERNEL field_across_call(int n, int taps) {
  struct Stage stage;
  stage.gain = 0.3f;
  run_stage(&stage, n, taps);
  y[0] = stage.gain * 0.7f - 0.2f, y[1] = stage.out[taps];
}

#define TESTED(name, test, value)                                              \
  KERNEL name(int n, int taps, int d) {                                        \
    if (test)                                                                  \
      FILTER(y[i] = (value) * 0.1f - 0.2f)                                     \
  }
TESTED(both, d == 3 && n > 0, d)
TESTED(swapped, 3 == d, d)
TESTED(zero, d == 0, d + 3)
TESTED(range, d > 2 && d < 4, d)
TESTED(reloaded, q[3] == 3, q[3])
static int is(int value, int wanted) { return value == wanted; }
static void need(int holds) {
  if (!holds)
    __builtin_trap();
}
static void need_three(const int *p) { need(p[3] == 3); }
TESTED(by_helper, is(d, 3), d)
TESTED(by_check, (need_three(q), n > 0), q[3])
TESTED(assumed, (__builtin_assume(d == 3), n > 0), d)
TESTED(solved, 2 * d - 6 == 0, d)
TESTED(bitwise, (d == 3) & (n > 0), d)
TESTED(odd, d & 1, (d & 1) + 2)

KERNEL tested_float(int n, int taps, float g) {
  if (g == 0.3f)
    FILTER(y[i] = g * 0.7f - 0.2f)
}

KERNEL truth_value(int n, int taps){FILTER(y[i] = ((s > 0) + 2) * 0.1f - 0.2f)}

KERNEL one_arm(int n, int taps, const float *p) {
  FILTER(float g = 0.3f; if (q[i]) g = p[i]; y[i] = g * 0.7f - 0.2f)
}

KERNEL default_gain(int n, int taps, const float *p) {
  FILTER(float g = p ? p[i] : 0.3f; y[i] = g * 0.7f + s)
}

KERNEL border(int n, int taps) {
  FILTER(float g = i ? x[i - 1] : 0.3f; y[i] = g * 0.7f + s)
}

static void show(const char *name) {
  unsigned sum = 0, bits;
  for (int i = 0; i < N; i++)
    memcpy(&bits, &y[i], sizeof bits), sum = sum * 31 + bits, y[i] = 0;
  printf("%s %08x\n", name, sum);
}
#define RUN(name, ...) name(n, taps, ##__VA_ARGS__), show(#name)

int main(void) {
  volatile int n = N, taps = TAPS, none = 0, three = 3;
  volatile float g = 0.3f;
  float *volatile gains = x, *volatile no_gains = 0;
  for (int i = 0; i < N + TAPS; i++)
    x[i] = (i * 37 % 23 - 11) / (i % 5 + 7.f);
  for (int i = 0; i < TAPS; i++)
    h[i] = (i % 5 - 2) / 3.f;
  q[3] = three;
  RUN(stored_before), RUN(math_behind), RUN(field_across_call);
  RUN(both, three), RUN(swapped, three), RUN(zero, none), RUN(range, three);
  RUN(reloaded, three), RUN(tested_float, g), RUN(truth_value);
  RUN(by_helper, three), RUN(by_check, three), RUN(assumed, three);
  RUN(solved, three), RUN(bitwise, three), RUN(odd, three);
  RUN(one_arm, gains), RUN(default_gain, no_gains), RUN(border);
}
