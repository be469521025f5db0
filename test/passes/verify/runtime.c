// The runtime on its own, with differences that no right compiler makes.
// RUN: %clang -O2 -I %source-dir %s -o %t
// RUN: %t nan && %t masked && %t zero
// RUN: not --crash %t stray 2>&1 | FileCheck %s --check-prefix=STRAY
// RUN: not --crash %t lost 2>&1 | FileCheck %s --check-prefix=LOST
// RUN: not --crash %t errno 2>&1 | FileCheck %s --check-prefix=ERRNO
// RUN: not --crash %t Zero 2>&1 | FileCheck %s --check-prefix=ZERO
// STRAY: here: dspc: the optimized nest gives 0x3f800000 (1), and the source 0x00000000 (0), for element 700 of data
// LOST: gives 0x00000000 (0), and the source 0x3f800000 (1), for element 900 of data
// ERRNO: gives 0x00000021, and the source 0x00000000, for errno
// ZERO: gives 0x80000000 (-0), and the source 0x00000000 (0), for element 3 of data

#include "runtime/verify.c"

static float data[1000];

static void store(int at, float value) {
  __dspc_verify_store((byte *)&data[at], sizeof *data, FLOAT + 2, 0,
                      (byte *)data, "data");
  data[at] = value;
}

static _Bool optimized(void *name) {
  switch (*(char *)name) {
  case 'n':
    store(3, -__builtin_nanf("1"));
    break;
  case 'm':
    // The lane that is off lies outside of memory.
    __dspc_verify_store(0, sizeof *data, FLOAT + 2, (byte[]){0}, 0, "nothing");
    break;
  case 'z':
  case 'Z':
    store(3, -0.0f);
    break;
  case 's':
    store(700, 1);
    break;
  case 'e':
    ERRNO = 33;
  }
  return 1;
}

static _Bool source(void *name) {
  if (*(char *)name == 'n')
    store(3, __builtin_nanf(""));
  if (*(char *)name == 'l')
    store(900, 1);
  return 1;
}

int main(int argc, char **argv) {
  ERRNO = 0;
  return !__dspc_verify(optimized, source, argv[1], "here",
                        *argv[1] == 'z' ? IGNORES_SIGN_OF_ZERO : 0);
}
