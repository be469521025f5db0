/* The port of the cores to QEMU's virt board. A hart's software interrupt ends
   its wfi; interrupts stay off in mstatus, so none is ever taken. */

#include "chip.h"

/* The CLINT's register for each hart, and the bit that it sets in mip. */
#define MSIP(core) (((volatile uint32_t *)0x2000000)[core])
enum { SOFTWARE_INTERRUPT = 8 };

static void fence(void) { __asm__ volatile("fence iorw, iorw" : : : "memory"); }

static void wake(size_t core) {
  fence();
  MSIP(core) = 1;
}

__attribute__((always_inline)) static inline void sleep(size_t core) {
  __asm__ volatile(".option push\n"
                   ".option arch, +zicsr\n"
                   "csrs mie, %0\n"
                   ".option pop"
                   :
                   : "r"(SOFTWARE_INTERRUPT));
  while (MSIP(core) == 0)
    __asm__ volatile("wfi");
  MSIP(core) = 0;
  fence();
}

/* A hart that polls would keep a processor of the host from the one that it
   waits for. */
#define nudge wake
#define pause sleep

#include "mailboxes.h"
