/* Regions that run on several cores, and the life of the cores that serve them.
   A region behaves as if core 0 had run all of it: it has core 0's rounding
   mode, and core 0 gets its floating-point flags and its errno. */

#include "chip.h"

#include <errno.h>

#define TEXT_OF(number) #number
#define TEXT(macro) TEXT_OF(macro)

/* Where the rounding mode stands in the mode of a piece of work. */
enum { ROUNDING_SHIFT = 8 };

#ifdef __riscv_flen
static unsigned rounding_mode(void) {
  unsigned mode;
  __asm__ volatile("frrm %0" : "=r"(mode));
  return mode;
}

static void start_rounding(unsigned mode) {
  /* The flags stand below the mode, and are cleared. */
  __asm__ volatile("fscsr %0" : : "r"(mode << 5) : "memory");
}

static unsigned accrued_flags(void) {
  unsigned flags;
  __asm__ volatile("frflags %0" : "=r"(flags) : : "memory");
  return flags;
}

static void accrue(unsigned flags) {
  __asm__ volatile("csrs fflags, %0" : : "r"(flags));
}
#else
static unsigned rounding_mode(void) { return 0; }
static void start_rounding(unsigned mode) {}
static unsigned accrued_flags(void) { return 0; }
static void accrue(unsigned flags) {}
#endif

void __dspc_prepare_cores(void) { dspc_port_init(); }

void dspc_fork(void (*region)(void *), void *context, size_t cores) {
  /* The share of a core that is not there would be left undone. */
  if (cores - 1 >= DSPC_CORES)
    __builtin_trap();
  dspc_port_start_cores(region, context,
                        cores | rounding_mode() << ROUNDING_SHIFT);
  region(context);
  accrue(dspc_port_join(&errno));
}

#if DSPC_CORES > 1
/* Out of line, so that errno is found by the new thread pointer. dspc-wcet
   knows it by its name. */
__attribute__((noinline)) static _Noreturn void __dspc_serve(size_t core) {
  for (;;) {
    errno = 0;
    const struct dspc_work *work = dspc_port_wait_for_work(core);
    start_rounding(work->mode >> ROUNDING_SHIFT);
    work->region(work->context);
    dspc_port_finish(core, accrued_flags(), errno);
  }
}

/* Of the thread-local block, a worker has only errno. */
__attribute__((used)) static void __dspc_worker_main(size_t core) {
  int own_errno;
  uintptr_t offset = (uintptr_t)&errno - (uintptr_t)__builtin_thread_pointer();
  __asm__ volatile("sub tp, %0, %1"
                   :
                   : "r"(&own_errno), "r"(offset)
                   : "memory");
  __dspc_serve(core);
}

__attribute__((naked)) void __dspc_worker_entry(void) {
  __asm__("li t0, " TEXT(DSPC_CORES) "\n"
                                     "bltu a0, t0, 1f\n"
                                     "tail dspc_port_park\n"
                                     "1: la t1, __dspc_worker_stack\n"
                                     "lui t2, %hi(__dspc_worker_stride)\n"
                                     "addi t2, t2, %lo(__dspc_worker_stride)\n"
                                     "mv t0, a0\n"
                                     "j 3f\n"
                                     "2: add t1, t1, t2\n"
                                     "3: addi t0, t0, -1\n"
                                     "bnez t0, 2b\n"
                                     "mv sp, t1\n"
                                     "tail __dspc_worker_main");
}
#endif
