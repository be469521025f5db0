/* The port's functions for cores, by plain loads and stores. Each flag has one
   writer who sets it and one waiter who clears it, and lies in the waiter's
   banks, so waiting keeps off the bus. Whoever includes this defines:

   fence()        orders this core's accesses before it with those after it
   wake(core)     ends that core's sleep, or its next one
   sleep(core)    may also end for no reason, but not before the first wake
   nudge(core)    as `wake`, for a core that is in `pause`
   pause(core)    spends a moment of a short wait

   It may also define PAUSE(core, flag), to learn which flag it waits for. */

#ifndef DSPC_RUNTIME_MAILBOXES_H
#define DSPC_RUNTIME_MAILBOXES_H

#include "chip.h"

#ifndef PAUSE
#define PAUSE(core, flag) pause(core)
#endif

struct mailbox {
  /* Core 0 keeps here what it has last sent, which seldom changes. */
  struct dspc_work work;
  /* On a worker: its release from a barrier, and its errno. */
  unsigned release;
  int error;
  /* On core 0, for each worker. */
  unsigned arrivals[DSPC_CORES];
};
_Static_assert(sizeof(struct mailbox) <= DSPC_RUNTIME_AREA_BYTES, "no room");

/* Bits of an arrival, above the flags of `dspc_port_finish`. */
enum { FLAGS = 0xff, ARRIVED = 0x100, HAS_ERROR = 0x200 };

__attribute__((always_inline)) static inline volatile struct mailbox *
mailbox_of(size_t core) {
#ifdef DSPC_RUNTIME_AREA
  return (struct mailbox *)(DSPC_RUNTIME_AREA + core * DSPC_BANK_STRIDE);
#else
  static struct mailbox mailboxes[DSPC_CORES];
  return &mailboxes[core];
#endif
}

/* Most regions take all cores. Unrolled for that, each address is a constant.
 */
// clang-format off
#define FOR_EACH_WORKER(core, cores, ...)                                      \
  if (__builtin_expect((cores) == DSPC_CORES, 1))                              \
    _Pragma("clang loop unroll(full)")                                         \
    for (size_t core = 1; core < DSPC_CORES; ++core) __VA_ARGS__               \
  else                                                                         \
    _Pragma("clang loop unroll(disable)")                                      \
    for (size_t core = 1; core < (cores); ++core) __VA_ARGS__
// clang-format on

__attribute__((always_inline)) static inline unsigned
take(volatile unsigned *flag, size_t core) {
  unsigned value;
  while (__builtin_expect((value = *flag) == 0, 0))
    PAUSE(core, flag);
  *flag = 0;
  return value;
}

PORT void dspc_port_init(void) {
  for (size_t core = 0; core < DSPC_CORES; ++core) {
    mailbox_of(core)->work.region = NULL;
    mailbox_of(core)->release = 0;
    mailbox_of(0)->arrivals[core] = 0;
  }
  mailbox_of(0)->work.mode = 0;
}

PORT void dspc_port_start_cores(void (*region)(void *), void *context,
                                unsigned mode) {
  volatile struct dspc_work *sent = &mailbox_of(0)->work;
  size_t cores = DSPC_MODE_CORES(mode);
  if (__builtin_expect(sent->mode != mode, 0)) {
    sent->mode = mode;
    sent->context = context;
    for (size_t core = 1; core < cores; ++core) {
      mailbox_of(core)->work.mode = mode;
      mailbox_of(core)->work.context = context;
    }
  } else if (sent->context != context) {
    sent->context = context;
    FOR_EACH_WORKER(core, cores, { mailbox_of(core)->work.context = context; });
  }
  fence();
  FOR_EACH_WORKER(core, cores, {
    mailbox_of(core)->work.region = region;
    wake(core);
  });
}

PORT const struct dspc_work *dspc_port_wait_for_work(size_t core) {
  volatile struct dspc_work *work = &mailbox_of(core)->work;
  do
    sleep(core);
  while (!work->region);
  fence();
  return (const struct dspc_work *)work;
}

PORT void dspc_port_finish(size_t core, unsigned flags, int error) {
  mailbox_of(core)->work.region = NULL;
  if (__builtin_expect(error != 0, 0)) {
    mailbox_of(core)->error = error;
    flags |= HAS_ERROR;
  }
  fence();
  mailbox_of(0)->arrivals[core] = flags | ARRIVED;
  nudge(0);
}

PORT unsigned dspc_port_join(int *error) {
  size_t cores = DSPC_MODE_CORES(mailbox_of(0)->work.mode);
  unsigned all = 0;
  FOR_EACH_WORKER(core, cores, {
    unsigned arrival = take(&mailbox_of(0)->arrivals[core], 0);
    all |= arrival;
    fence();
    if (__builtin_expect(arrival >= HAS_ERROR, 0))
      *error = mailbox_of(core)->error;
  });
  return all & FLAGS;
}

PORT void dspc_port_barrier(void) {
  size_t self = this_core();
  fence();
  if (self != 0) {
    mailbox_of(0)->arrivals[self] = ARRIVED;
    nudge(0);
    take(&mailbox_of(self)->release, self);
    fence();
    return;
  }
  size_t cores = DSPC_MODE_CORES(mailbox_of(0)->work.mode);
  FOR_EACH_WORKER(core, cores, { take(&mailbox_of(0)->arrivals[core], 0); });
  fence();
  FOR_EACH_WORKER(core, cores, {
    mailbox_of(core)->release = 1;
    nudge(core);
  });
}

#endif
