// Small strides load whole vectors, but nothing beyond the elements they use.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force --emit=scheduled %s -o - | FileCheck %s

#include "Inputs/data.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The inner loop leaves the outer one as the only place for lanes.
#define STRIDED(name, stride)                                                  \
  KERNEL name(int n, int rounds, float *to, float *from) {                     \
    for (int i = 0; i < n; i++) {                                              \
      float x = from[i * (stride)];                                            \
      for (int k = 0; k < rounds; k++)                                         \
        x = x * x - 0.5f;                                                      \
      to[i] = x;                                                               \
    }                                                                          \
  }

// CHECK-LABEL: func internal @every_second.nest(
//       CHECK:   vector.shuffle
STRIDED(every_second, 2)

// CHECK-LABEL: func internal @every_third.nest(
//       CHECK:   vector.shuffle
STRIDED(every_third, 3)

// CHECK-LABEL: func internal @every_fourth.nest(
//       CHECK:   vector.shuffle
STRIDED(every_fourth, 4)

// CHECK-LABEL: func internal @every_second_backwards.nest(
//       CHECK:   vector.shuffle
STRIDED(every_second_backwards, -2)

// With wider gaps, each lane is loaded by itself.
// CHECK-LABEL: func internal @every_ninth.nest(
//   CHECK-NOT:   vector.shuffle
//       CHECK:   memref.load
//   CHECK-NOT:   vector.shuffle
STRIDED(every_ninth, 9)

// The elements touch an unmapped page, first below and then above.
__attribute__((optnone)) int main(void) {
  long page = sysconf(_SC_PAGESIZE), count = page / sizeof(float);
  float *all = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (all == MAP_FAILED || mprotect(all + count, page, PROT_READ | PROT_WRITE))
    return 1;
  float *first = memcpy(all + count, newFloats(count), page);

  void (*kernels[])(int, int, float *,
                    float *) = {every_second, every_third, every_fourth,
                                every_second_backwards, every_ninth};
  int strides[] = {2, 3, 4, -2, 9};
  for (int k = 0; k < 5; k++)
    for (int n = 1; n <= 113; n++)
      for (int atEnd = 0; atEnd < 2; atEnd++) {
        int span = abs(strides[k]) * (n - 1);
        float *lowest = atEnd ? first + count - 1 - span : first;
        float *to = newFloats(n);
        kernels[k](n, 3, to, strides[k] < 0 ? lowest + span : lowest);
        printDigest("to", to, n);
      }
}
