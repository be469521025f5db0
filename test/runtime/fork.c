// Regions run on the cores they ask for, and barriers order their steps.
// RUN: %build --machine=quad-dsp -DCORES=4 %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s
// RUN: %build --machine=octo-tile -DCORES=8 %s -o %t
// RUN: dspc-sim --machine=octo-tile %t | FileCheck %s
// RUN: dspc-hazards --machine=octo-tile %t
// RUN: %build --machine=octo-tile --cores=3 -DCORES=3 %s -o %t
// RUN: dspc-sim --machine=octo-tile %t | FileCheck %s
// RUN: %build --machine=quad-dsp --cores=1 -DCORES=1 %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s

// With a script of the user's own.
// RUN: dspc --machine=quad-dsp --print-linker-script > %t.ld
// RUN: %build --machine=quad-dsp -DCORES=4 -T %t.ld %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s

// Without banks, and on RV64.
// RUN: %build --machine=%S/Inputs/no-banks.yaml -DCORES=3 %s -o %t
// RUN: dspc-sim --machine=%S/Inputs/no-banks.yaml %t | FileCheck %s
// RUN: %build --machine=%S/Inputs/no-dma.yaml -DCORES=2 %s -o %t
// RUN: dspc-sim --machine=%S/Inputs/no-dma.yaml %t | FileCheck %s

// Under QEMU, also with harts to spare.
// RUN: %build --machine=quad-dsp --board=qemu-virt -DCORES=4 %s -o %t
// RUN: %qemu32 %t -smp 4 | FileCheck %s
// RUN: %build --machine=octo-tile --board=qemu-virt --cores=3 -DCORES=3 %s -o %t
// RUN: %qemu32 %t -smp 4 | FileCheck %s

// CHECK: all passed

#include "cores.h"

#include <errno.h>
#include <fenv.h>

static int visits[8];
static void visit(void *amount) { visits[core()] += *(int *)amount; }

/* Each step passes every core's value on to its neighbour. */
static unsigned ring[8];
static void rotate(void *unused) {
  for (int step = 0; step < 5 * CORES; ++step) {
    unsigned value = ring[core()];
    dspc_port_barrier();
    ring[(core() + 1) % CORES] = value + 1;
    dspc_port_barrier();
  }
}

static int *errno_at[8];
static void fail_below(void *count) {
  errno_at[core()] = &errno;
  if (core() < *(size_t *)count)
    errno = 100 + core();
}

static volatile float one = 1, three = 3, zero = 0;
static float thirds[8];
static void divide(void *unused) {
  thirds[core()] = one / (core() == CORES - 1 ? three : one);
}

static void divide_by_zero(void *unused) {
  thirds[core()] = one / (core() == CORES - 1 ? zero : one);
}

int main(void) {
  int amounts[] = {1, 100};
  for (size_t cores = 1; cores <= CORES; ++cores)
    for (int i = 0; i < 2; ++i)
      dspc_fork(visit, &amounts[i], cores);
  for (int i = 0; i < 8; ++i)
    REQUIRE(visits[i] == (i < CORES ? 101 * (CORES - i) : 0));

  for (int i = 0; i < CORES; ++i)
    ring[i] = 1000 * i;
  dspc_fork(rotate, NULL, CORES);
  for (int i = 0; i < CORES; ++i)
    REQUIRE(ring[i] == 1000 * i + 5 * CORES);

  for (size_t count = CORES + 1; count-- != 0;) {
    errno = 7;
    dspc_fork(fail_below, &count, CORES);
    REQUIRE(errno == (count == 0 ? 7 : 99 + count));
  }
  for (int i = 1; i < CORES; ++i)
    REQUIRE(errno_at[i] != errno_at[i - 1]);

  fesetround(FE_DOWNWARD);
  dspc_fork(divide, NULL, CORES);
  REQUIRE(thirds[CORES - 1] == 0x1.555554p-2f);
  fesetround(FE_TONEAREST);
  dspc_fork(divide, NULL, CORES);
  REQUIRE(thirds[CORES - 1] == 0x1.555556p-2f);

  feclearexcept(FE_ALL_EXCEPT);
  dspc_fork(divide_by_zero, NULL, CORES);
  REQUIRE(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
  puts("all passed");
}
