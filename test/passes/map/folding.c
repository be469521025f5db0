// Mapping folds no math call that clang leaves to run time, whether the helper is in this file
// or in another.
// DEFINE: %{build} = dspc -O2 -fno-math-errno --machine=quad-dsp
// DEFINE: %{run} = dspc-sim --machine=quad-dsp %t.elf
// RUN: %{build} -fno-dspc %s -o %t.elf && %{run} > %t.expected
// RUN: %{build} %s -o %t.elf && %{run} | diff %t.expected -
// RUN: %{build} -DHELPER -c %s -o %t.helper.o
// RUN: %{build} -DMAIN %s %t.helper.o -o %t.elf && %{run} | diff %t.expected -
#include <math.h>
#include <stdio.h>
#include <string.h>
#define TEN(x) x x x x x x x x x x
void put(float *to, float x);

#ifndef MAIN
volatile int port;
void put(float *to, float x) {
  TEN(port = 0; port = 1; port = 2; port = 3; port = 4; port = 5; port = 6;
      port = 7;)
  to[0] = tanf(x), to[1] = sinf(x), to[2] = expf(x), to[3] = log10f(x);
}
#endif

#ifndef HELPER
float results[40];
int main(void) {
  put(results, 5.740602f), put(results + 4, 5.692182f),
      put(results + 8, 0.433653f), put(results + 12, 0.600745f);
  put(results + 16, 5.029443f), put(results + 20, 4.442223f),
      put(results + 24, 4.051409f);
  put(results + 28, 1.918005f), put(results + 32, 3.675071f),
      put(results + 36, 3.680130f);
  for (int i = 0; i < 40; i++) {
    unsigned bits;
    memcpy(&bits, results + i, sizeof bits);
    printf("%08x\n", bits);
  }
}
#endif
