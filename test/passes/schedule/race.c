// REQUIRES: sse2
// A nest times its two forms, and gives the same bits whichever of them runs.
// RUN: %same-output %s -O2 -pthread
// RUN: dspc -O2 -S %s -o - | FileCheck %s --check-prefix=TIMED
// TIMED: rdtsc

// The object needs nothing but the C library.
// RUN: dspc -O2 -fPIC -c %s -o %t.o
// RUN: clang-22 -shared -Wl,-z,defs %t.o -o %t.so
// RUN: llvm-nm-22 --extern-only %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=dspc
// SYMBOLS: T chosen

// RUN: dspc -O2 -S -fno-dspc-race %s -o - | FileCheck %s --check-prefix=PLAIN --implicit-check-not=rdtsc
// RUN: dspc -O2 -S -fdspc-realtime %s -o - | FileCheck %s --check-prefix=PLAIN --implicit-check-not=rdtsc
// RUN: dspc -O2 -S -fsanitize=thread %s -o - | FileCheck %s --check-prefix=PLAIN --implicit-check-not=rdtsc
// RUN: dspc -O2 -S -ffast-math %s -o - | FileCheck %s --check-prefix=PLAIN --implicit-check-not=rdtsc
// PLAIN: nest.fast:

// The code that it adds obeys the file's flags.
// RUN: %same-output %s -O2 -pthread -masm=intel -fno-integrated-as
// RUN: dspc -O2 -S -mfunction-return=thunk-extern %s -o - | FileCheck %s --check-prefix=TIMED --implicit-check-not=retq

// Where the original can skip loops, there is no estimate of its time.
// RUN: dspc -O3 -march=x86-64-v3 --emit=scheduled %s -o - | FileCheck %s
// CHECK-LABEL: @chosen.nest(%{{.*}} attributes
// CHECK: spec.race[%{{.+}}, %{{[^ ]+}}] loc
// CHECK-LABEL: @every.nest(%{{.*}} attributes
// CHECK: spec.race[%{{.+}}, %{{.+}}] {cycles =

#include <pthread.h>
#include <stdio.h>

enum { N = 600, Threads = 3 };

__attribute__((noinline)) void chosen(int n, int steps, const int *on,
                                      float *x) {
  for (int i = 0; i < n; i++)
    if (on[i]) {
      float value = x[i];
      for (int k = 0; k < steps; k++)
        value = value * 0.5F + 0.3F;
      x[i] += value;
    }
}

// Its counter is used after it, whichever form has run.
__attribute__((noinline)) int every(int n, int steps, float *x) {
  int i = 0;
  for (; i < n; i++) {
    float value = x[i];
    for (int k = 0; k < steps; k++)
      value = value * 0.99F + 0.01F;
    x[i] = value;
  }
  return i;
}

static void *work(void *result) {
  float x[N] = {0};
  int on[N];
  double sum = 0;
  for (int round = 0; round < 2000; round++) {
    for (int i = 0; i < N; i++)
      on[i] = i % (1 + round / 200 % 2 * 97) == 0;
    chosen(N >> round % 4, 20 + round % 50, on, x);
    sum += every(N >> round % 3, 30, x) + x[round % N];
  }
  *(double *)result = sum;
  return NULL;
}

int main(void) {
  pthread_t threads[Threads];
  double sums[Threads];
  for (int at = 0; at < Threads; at++)
    pthread_create(&threads[at], NULL, work, &sums[at]);
  for (int at = 0; at < Threads; at++) {
    pthread_join(threads[at], NULL);
    printf("%a\n", sums[at]);
  }
}
