/* What the code that dspc generates for several cores and for DMA calls. */

#ifndef DSPC_RUNTIME_PARALLEL_H
#define DSPC_RUNTIME_PARALLEL_H

#include <stddef.h>

/* Names a transfer; 0 names none. */
typedef size_t dspc_token;

/* An array that is cut into pieces of `piece_size` bytes. Piece n lies in the
   banks of core n, at the offset at which `first` lies in those of core 0. Each
   core sets up its own before main starts: from `image`, or with zeros. */
struct dspc_array {
  char *first;
  size_t piece_size, size;
  const char *image;
};

/* Called on core 0. Runs `region` on the first `cores` cores, and returns when
   all have finished. errno is then that of the last core that has set it. */
void dspc_fork(void (*region)(void *), void *context, size_t cores);

/* Move `size` bytes at `offset` of an array whose pieces are as above. */
dspc_token dspc_gather(char *to, char *first, size_t piece_size, size_t offset,
                       size_t size);
dspc_token dspc_scatter(char *from, char *first, size_t piece_size,
                        size_t offset, size_t size);

/* The same by the core's own loads and stores, done when they return. */
void dspc_copy_in(char *to, char *first, size_t piece_size, size_t offset,
                  size_t size);
void dspc_copy_out(char *from, char *first, size_t piece_size, size_t offset,
                   size_t size);

/* The rest is the port layer, which each chip provides. What a core has written
   before it starts cores, finishes or enters a barrier is seen by each core
   that has waited for that. */

struct dspc_work {
  void (*region)(void *);
  void *context;
  /* The count of cores, with the rounding mode above it. */
  unsigned mode;
};
#define DSPC_MODE_CORES(mode) ((mode) & 0xff)

/* On core 0, once: memory is set up, and no core has been started. */
void dspc_port_init(void);
/* On core 0: hands this work to cores 1 to DSPC_MODE_CORES(mode) - 1. */
void dspc_port_start_cores(void (*region)(void *), void *context,
                           unsigned mode);
/* On any other core: sleeps until then. The first call comes straight after
   reset, when the core can rely on no variable. */
const struct dspc_work *dspc_port_wait_for_work(size_t core);
/* On such a core, after its work. `flags` is below 256. */
void dspc_port_finish(size_t core, unsigned flags, int error);
/* On core 0: waits until all that it has started have finished. Returns the
   union of their flags, and stores each error but 0, in the cores' order. */
unsigned dspc_port_join(int *error);

/* Waits for all cores of the running region. */
void dspc_port_barrier(void);

/* A transfer of no bytes starts nothing, and has the token 0. */
dspc_token dspc_port_dma_start(char *to, const char *from, size_t size);
dspc_token dspc_port_dma_start_2d(char *to, const char *from, size_t row_size,
                                  size_t rows, ptrdiff_t to_pitch,
                                  ptrdiff_t from_pitch);
/* Waits for that transfer, and for all that this core has started before it. */
void dspc_port_dma_wait(dspc_token token);

#endif
