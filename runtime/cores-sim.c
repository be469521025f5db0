/* The port of the cores to dspc-sim. */

#include "chip.h"

#define INLINE __attribute__((always_inline)) static inline

/* Accesses take effect in their order, so only the compiler needs telling. */
INLINE void fence(void) { __asm__ volatile("" : : : "memory"); }

INLINE void wake(size_t core) { DEVICE(DSPC_WAKE) = core; }
INLINE void sleep(size_t core) { __asm__ volatile("wfi" : : : "memory"); }

/* To poll one's own banks costs nobody else, and a wake-up costs the bus. */
INLINE void nudge(size_t core) {}
INLINE void pause(size_t core) {}

#include "mailboxes.h"
