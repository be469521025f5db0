// Pointers that are set back, kept in a structure or moved by a flag become
// formulas of the counters.
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: dspc -O2 -fdspc-force -fdspc-disable=follow-resets,merge-offsets -Rpass=dspc -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --allow-empty --implicit-check-not="vectorized loop" --check-prefix=OFF
// OFF-NOT: vectorized

#include <stdint.h>
#include <stdio.h>

typedef struct {
  uint16_t length;
  const float *weights, *window;
} Filter;

__attribute__((noinline, weak)) void run(Filter *filter, const float *weight,
                                         float *out, unsigned left) {
  const float *sample = filter->window;
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop
  do {
    uint16_t taps = filter->length;
    float sum = 0;
    do
      sum += *weight++ * *sample++;
    while (--taps);
    *out++ = sum;
    weight = filter->weights;
    sample = ++filter->window;
  } while (--left);
}

__attribute__((noinline, weak)) void turn(float *out, const float *x, int n,
                                          int taps, int isBackwards) {
  // CHECK: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k];
    if (isBackwards)
      *out-- = sum;
    else
      *out++ = sum;
  }
}

// Here the data chooses the step, and the next start.
void wander(float *out, const float *x, const int *steps, int n, int taps) {
  // CHECK-NOT: :[[@LINE+1]]:3: remark: vectorized
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[k];
    if (steps[i] < 0)
      *out-- = sum;
    else
      *out++ = sum;
    x = out + steps[i];
  }
}

static float x[70000], y[400];

int main(void) {
  for (int i = 0; i < 70000; i++)
    x[i] = (float)(i % 31) / 7;
  // The second call starts with other weights, and the third has 65536 taps.
  for (int call = 0; call < 3; call++) {
    Filter filter = {call == 2 ? 0 : 20, x, x + 5};
    run(&filter, x + call % 2, y, 200);
    printf("%a %a %td\n", y[0], y[199], filter.window - x);
    turn(y + 200, x, 150, 9, call);
    printf("%a %a\n", y[60], y[340]);
  }
}
