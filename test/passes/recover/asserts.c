// An assert on a sum does not keep the sums from running ahead, and still stops
// the program behind the same stores. The outputs follow the inputs in one
// array, at an offset that the loop reads again.
// RUN: %same-output %s -O2
// RUN: %same-output %s -O2 -fdspc-force
// RUN: dspc -O2 -fdspc-force -Rpass=dspc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: dspc -O2 -fdspc-force -Rpass=dspc -fdspc-disable=assume-checks -c %s -o %t.o 2>&1 | not grep 'computed the sums'

#include <assert.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int inputs, units;
  float *cells;
} Layer;

static float clip(float x) {
  assert(!isnan(x));
  return x > 0 ? x : 0;
}

__attribute__((noinline, weak)) void run(Layer *layer, const float *weights,
                                         const char *name) {
  float *in = layer->cells, *out = in + layer->inputs;
  puts(name);
  // CHECK: :[[@LINE+1]]:3: remark: computed the sums of loop 'u' ahead of the rest
  for (int u = 0; u < layer->units; u++) {
    float sum = 0;
    for (int k = 0; k < layer->inputs; k++)
      sum += *weights++ * in[k];
    *out++ = clip(sum);
  }
}

static float cells[200], weights[10000];

static void show(int signal) {
  for (int i = 100; i < 200; i++)
    printf("%a\n", cells[i]), cells[i] = -1;
  if (signal)
    exit(0);
}

int main(void) {
  for (int i = 0; i < 10000; i++)
    weights[i] = (float)(i % 7 - 2) / 3, cells[i % 100] = (float)(i % 9);
  Layer layer = {100, 100, cells};
  signal(SIGABRT, show);
  run(&layer, weights, "plain");
  show(0);
  weights[5555] = NAN;
  run(&layer, weights, "stopped");
  return 1;
}
