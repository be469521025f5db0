// Runs some kernels on the data of the random idioms.

#include "../../fuzz/Inputs/idioms.h"

#define CASE(name) KERNEL void name(int m, int n, int p, T *a, T *b, T *c)

static void (*current)(int, int, int, T *, T *, T *);

KERNEL void kernel(int m, int n, int p, T *a, T *b, T *c) {
  current(m, n, p, a, b, c);
}

#define CASES(...)                                                             \
  int main(void) {                                                             \
    __typeof__(current) all[] = {__VA_ARGS__};                                 \
    for (unsigned one = 0; one < sizeof all / sizeof *all; one++)              \
      for (int call = 0; call < 24; call++) {                                  \
        current = all[one];                                                    \
        run(call * 37 % 131, call * 32 % 113 & ~(call % 3 ? 0 : 31),           \
            call * 5 + 1, call % 4 == 3, call < 22 ? Apart : 2);               \
      }                                                                        \
  }
