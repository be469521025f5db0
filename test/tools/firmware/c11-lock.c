// The race check accepts what C11's atomics put in order, and nothing else.
// RUN: %run quad-a
// RUN: %run quad-a -O0
// RUN: not %run quad-a -DUNLOCKED 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: data race on {{.*}} (total

// Another compiler's atomics are known by their fences.
// RUN: riscv64-unknown-elf-gcc -O2 -march=rv32imaf -mabi=ilp32f -ffreestanding -DONLY_ACCESSES -c %s -o %t.o
// RUN: dspc --machine=%S/Inputs/quad-a.yaml %t.o -o %t.elf
// RUN: dspc-sim --machine=%S/Inputs/quad-a.yaml %t.elf

// Without the A extension, cores can share only loads and stores.
// RUN: %run quad-dsp -w -DONLY_ACCESSES
// RUN: not %run quad-dsp -w 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: error: '__atomic_exchange_1' needs the A extension, which rv32imf lacks

#include <stdatomic.h>
#include <stddef.h>

void dspc_fork(void (*)(void *), void *, size_t);

// Each core's own byte shares a word with the lock.
static struct {
  _Alignas(4) atomic_flag lock;
  char visits[3];
} guarded;
static atomic_uint turn;
static int total;

static void region(void *unused) {
  unsigned core;
  __asm__("csrr %0, mhartid" : "=r"(core));
  guarded.visits[core]++;
#if defined(ONLY_ACCESSES)
  while (atomic_load_explicit(&turn, memory_order_acquire) != core)
    continue;
  total++;
  __atomic_store_n((unsigned *)&turn, core + 1, __ATOMIC_RELEASE);
#elif defined(UNLOCKED)
  total++;
#else
  while (atomic_flag_test_and_set(&guarded.lock))
    continue;
  total++;
  atomic_flag_clear(&guarded.lock);
#endif
}

int main(void) {
  dspc_fork(region, 0, 3);
  return total != 3;
}
