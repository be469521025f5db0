// A program's own definitions take the place of the port's.
// RUN: %build --machine=quad-dsp %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s

// So do those in an archive.
// RUN: %build --machine=quad-dsp -fno-dspc -DWITHOUT_MAIN -c %s -o %t.o
// RUN: rm -f %t.a && llvm-ar rc %t.a %t.o
// RUN: %build --machine=quad-dsp -DWITHOUT_PORT %s %t.a -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s

// Only what the program calls is linked.
// RUN: llvm-nm %t | FileCheck %s --check-prefix=SYMBOLS \
// RUN:   --implicit-check-not=dspc_fork --implicit-check-not=dspc_port_init
// SYMBOLS: dspc_gather

// CHECK:      90000008: 8 bytes
// CHECK-NEXT: 90100000: 16 bytes
// CHECK-NEXT: 90200000: 1 bytes
// CHECK-NEXT: token 3

#include "cores.h"

#ifndef WITHOUT_PORT
dspc_token dspc_port_dma_start(char *to, const char *from, size_t size) {
  static dspc_token count;
  printf("%lx: %zu bytes\n", (unsigned long)from, size);
  return ++count;
}
#endif

#ifndef WITHOUT_MAIN
int main(void) {
  char buffer[25];
  dspc_token token = dspc_gather(buffer, BANKS(0), 16, 8, sizeof buffer);
  dspc_port_dma_wait(0);
  printf("token %zu\n", token);
}
#endif
