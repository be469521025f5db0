// A timer handler and the main loop each filter their own channel, by the same mapped loop.
// DEFINE: %{build} = dspc -O2 --board=qemu-virt %s -o %t.elf -Rpass=dspc
// DEFINE: %{check} = 2>&1 | grep 'remark: moves' && %qemu32 %t.elf -smp 8 | FileCheck %s
// RUN: %{build} --machine=quad-dsp %{check}
// RUN: %{build} --machine=quad-dsp -DATTRIBUTE %{check}
// RUN: %{build} --machine=%S/Inputs/quad-a.yaml %{check}
// RUN: %{build} --machine=octo-tile --cores=1 %{check}
// RUN: %{build} --machine=octo-tile %{check}
// CHECK: a9ce8e7e, 0 bad blocks

#include <stdint.h>
#include <stdio.h>

#define MTIME (*(volatile uint32_t *)0x0200bff8)
#define MTIMECMP ((volatile uint32_t *)0x02004000)
#define N 4096
#define TAPS 64
int32_t in[2][N + TAPS], out[2][N], taps[TAPS];
volatile uint32_t ticks;

__attribute__((noinline)) static void filter(int32_t *restrict y,
                                             const int32_t *restrict x) {
  for (int i = 0; i < N; i++) {
    int32_t sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += x[i + k] * taps[k];
    y[i] = sum;
  }
}

void on_tick(void) {
  filter(out[1], in[1]);
  ticks++;
  MTIMECMP[0] = MTIME + 50000;
}

#ifdef ATTRIBUTE
__attribute__((interrupt("machine"), aligned(4))) void trap(void) { on_tick(); }
#else
/* The entry in assembly, as start-up files and RTOS ports have it. */
void trap(void);
#define EACH(op)                                                               \
  ".set at, 0\n.irp r, ra,t0,t1,t2,t3,t4,t5,t6,a0,a1,a2,a3,a4,a5,a6,a7\n" op   \
  " \\r, at(sp)\n.set at, at + 4\n.endr\n"
__asm__(".text\n.globl trap\n.balign 4\ntrap: addi sp, sp, -64\n" EACH(
    "sw") "call on_tick\n" EACH("lw") "addi sp, sp, 64\nmret\n");
#endif

__attribute__((noinline)) void kernel(void) { filter(out[0], in[0]); }

static uint32_t checksum(void) {
  uint32_t hash = 2166136261u;
  for (int i = 0; i < N; i++)
    hash = (hash ^ (uint32_t)out[0][i]) * 16777619u;
  return hash;
}

int main(void) {
  for (int i = 0; i < N + TAPS; i++)
    in[0][i] = i * 37 % 101, in[1][i] = i * 11 % 53;
  for (int k = 0; k < TAPS; k++)
    taps[k] = k % 7 - 3;
  kernel();
  uint32_t good = checksum(), bad = 0;
  MTIMECMP[1] = 0;
  MTIMECMP[0] = MTIME + 50000;
  __asm__ volatile("csrw mtvec, %0; csrs mie, %1; csrsi mstatus, 8"
                   :
                   : "r"(trap), "r"(0x80));
  while (ticks < 20) {
    kernel();
    bad += checksum() != good;
  }
  printf("%08x, %u bad blocks\n", (unsigned)good, (unsigned)bad);
  return bad != 0;
}
