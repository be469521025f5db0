/* The port of the cores to QEMU's virt board. A hart's software interrupt ends
   its wfi; interrupts are off in mstatus meanwhile, so none is ever taken. */

#include "chip.h"

/* The CLINT's register for each hart, and the bit that it sets in mip. */
#define MSIP(core) (((volatile uint32_t *)0x2000000)[core])
enum { SOFTWARE_INTERRUPT = 8, INTERRUPTS_ON = 8 };

/* Gives the old value of the CSR. */
#define CSR(operation, csr, bits)                                              \
  ({                                                                           \
    uintptr_t old;                                                             \
    __asm__ volatile(".option push\n.option arch, +zicsr\n" operation          \
                     " %0, " csr ", %1\n.option pop"                           \
                     : "=r"(old)                                               \
                     : "r"(bits)                                               \
                     : "memory");                                              \
    old;                                                                       \
  })

static void fence(void) { __asm__ volatile("fence iorw, iorw" : : : "memory"); }

static void wake(size_t core) {
  fence();
  MSIP(core) = 1;
}

__attribute__((always_inline)) static inline void sleep(size_t core) {
  CSR("csrrs", "mie", SOFTWARE_INTERRUPT);
  while (MSIP(core) == 0)
    __asm__ volatile("wfi");
  MSIP(core) = 0;
  fence();
}

/* A hart that polls would keep a processor of the host from the one that it
   waits for, so it sleeps. On core 0 the program may have interrupts of its
   own, so that core is woken only while it asks for it. */
static volatile unsigned is_dozing, is_nudging[DSPC_CORES];

static void nudge(size_t core) {
  if (core != 0)
    return wake(core);
  is_nudging[this_core()] = 1;
  fence();
  if (is_dozing)
    wake(0);
  fence();
  is_nudging[this_core()] = 0;
}

__attribute__((always_inline)) static inline void
pause(size_t core, const volatile unsigned *flag) {
  if (core != 0)
    return sleep(core);
  uintptr_t status = CSR("csrrc", "mstatus", INTERRUPTS_ON);
  if (MSIP(0) == 0) {
    uintptr_t enabled = CSR("csrrs", "mie", SOFTWARE_INTERRUPT);
    is_dozing = 1;
    fence();
    if (*flag == 0)
      __asm__ volatile("wfi");
    is_dozing = 0;
    fence();
    for (size_t other = 1; other < DSPC_CORES; ++other)
      while (is_nudging[other])
        continue;
    fence();
    MSIP(0) = 0;
    fence();
    CSR("csrrw", "mie", enabled);
  }
  CSR("csrrs", "mstatus", status & INTERRUPTS_ON);
}

#define PAUSE pause
#include "mailboxes.h"
