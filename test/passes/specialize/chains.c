// Every 33rd call of a chain of static functions stays a call.
// RUN: %same-output %s -O3
// RUN: dspc -O3 -c %s -o %t.o -Rpass=dspc 2>&1 | FileCheck %s --implicit-check-not=remark:
// CHECK-COUNT-3: remark: call kept out of line to save compile time: it heads a chain of more than 32 static functions
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=KEPT --implicit-check-not=' t '
// KEPT: t link31
// KEPT: t link64
// KEPT: t link97

// DEFINE: %{flags} =
// DEFINE: %{as-clang} = dspc -O3 %{flags} -c %s -o %t.o && %clang -O3 %{flags} -c %s -o %t.clang.o && cmp %t.o %t.clang.o

// A chain of 32 calls is left whole, and so is one that has to be inlined.
// REDEFINE: %{flags} = -DTOP=link30
// RUN: %{as-clang}
// REDEFINE: %{flags} = -DATTRIBUTES=always_inline
// RUN: %{as-clang}
// RUN: dspc -O3 --dspc-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: transformation 1 is left out: the cut in a chain of calls
// RUN: llvm-nm %t.o | not grep link

// Clang folds the sine once it has inlined the whole chain.
// REDEFINE: %{flags} = -DSINE
// RUN: %{as-clang}
// RUN: dspc -O3 -DSINE -c %s -o %t.o -Rpass-missed=dspc 2>&1 | FileCheck %s --check-prefix=SINE
// SINE: remark: long chain of calls left to clang: in this file constants could reach an operation

#include <math.h>
#include <stdio.h>

#ifndef TOP
#define TOP link99
#endif
#ifndef ATTRIBUTES
#define ATTRIBUTES
#endif

static void bottom(unsigned *state) {
#ifdef SINE
  printf("%a\n", sinf(*state));
#else
  printf("%u\n", *state);
#endif
}

#define LINK(name, next)                                                       \
  __attribute__((ATTRIBUTES)) static inline void name(unsigned *state) {       \
    *state = *state * 31 + 7;                                                  \
    next(state);                                                               \
  }
#define TEN(name, next)                                                        \
  LINK(name##0, next)                                                          \
  LINK(name##1, name##0)                                                       \
  LINK(name##2, name##1)                                                       \
  LINK(name##3, name##2)                                                       \
  LINK(name##4, name##3)                                                       \
  LINK(name##5, name##4)                                                       \
  LINK(name##6, name##5)                                                       \
  LINK(name##7, name##6)                                                       \
  LINK(name##8, name##7)                                                       \
  LINK(name##9, name##8)

TEN(link0, bottom)
TEN(link1, link09)
TEN(link2, link19)
TEN(link3, link29)
TEN(link4, link39)
TEN(link5, link49)
TEN(link6, link59)
TEN(link7, link69)
TEN(link8, link79)
TEN(link9, link89)

int main(void) {
  unsigned state = 1;
  TOP(&state);
  return 0;
}
