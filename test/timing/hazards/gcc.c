// Another toolchain's program, with picolibc's constants unmarked among its
// code. No data is taken for code, and stripping the file hides no hazard.
//
// DEFINE: %{gcc} = riscv64-unknown-elf-gcc --specs=picolibc.specs \
// DEFINE:   --oslib=semihost -O2 -g -mcmodel=medany %s -o %t
// RUN: %{gcc} -march=rv64imafdc -mabi=lp64d
// RUN: not dspc-hazards --machine=exposed-rv64 %t > %t.out
// RUN: FileCheck %s --implicit-check-not=unsupported: < %t.out
// RUN: llvm-strip %t
// RUN: not dspc-hazards --machine=exposed-rv64 %t > %t.stripped
// RUN: FileCheck %s --check-prefix=STRIPPED --implicit-check-not=unsupported: \
// RUN:   < %t.stripped

#include <stdio.h>

// Only a pointer leads here, and only a jump table to the product.
static long apply(int op, long a, long b) {
  switch (op) {
  case 0:
    return a + b;
  case 1:
    // CHECK:           mul {{.*}} apply+{{.*}} (gcc.c:[[#@LINE+3]])
    // CHECK-NEXT:      xori {{.*}}, 1234 apply+
    // STRIPPED:        xori {{.*}}, 1234{{$}}
    return (a * b) ^ 1234;
  case 2:
    return a - b;
  case 3:
    return a & b;
  case 4:
    return a | b;
  case 5:
    return a << b;
  default:
    return 0;
  }
}

long (*volatile pointer)(int, long, long) = apply;

int main(void) { printf("%ld and %g\n", pointer(1, 2, 3), 0.5); }
