// A call that may never return stays where it is, as a failed check must.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 --emit=affine %s -o - | FileCheck %s

// Before C11 no loop may be taken to end, so the callee's has to be counted.
// RUN: dspc -O3 -std=gnu99 --emit=affine %s -o - | FileCheck %s

#include "../schedule/Inputs/data.h"
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#define HELPER __attribute__((noinline)) static

HELPER void spin(int fails) {
  if (fails)
    for (;;)
      ;
}

HELPER void jump(int fails) {
again:
  if (fails)
    goto again;
}

HELPER void indirectly(int fails) { spin(fails > 0); }

HELPER float power(float x, int n) {
  float result = 1;
  for (int i = 0; i < n; i++)
    result *= x;
  return result;
}

#define NEST(name, check)                                                      \
  KERNEL name(int n, float *restrict a, int *restrict fails) {                 \
    for (int j = 0; j < n; j++)                                                \
      for (int i = 0; i < n; i++) {                                            \
        check(fails[i]);                                                       \
        a[i * n + j] *= 2;                                                     \
      }                                                                        \
  }

// CHECK-NOT: @{{spinning|jumping|through_another}}.nest
NEST(spinning, spin)
NEST(jumping, jump)
NEST(through_another, indirectly)

// CHECK: llvm.call @ending.nest(
KERNEL ending(int n, float *restrict a, int *restrict times) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i * n + j] = power(a[i * n + j], times[i]);
}

static void stop(int number) { _exit(number != SIGVTALRM); }

__attribute__((optnone)) int main(void) {
  static int fails[64] = {[40] = 1};
  float *a = newFloats(64 * 64);
  ending(64, a, fails);
  printDigest("a", a, 64 * 64);
  fflush(stdout);
  signal(SIGVTALRM, stop);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, 0);
  spinning(64, a, fails);
  puts("went on");
}
