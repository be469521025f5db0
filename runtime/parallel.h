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

/* The rest is the port layer, which each chip provides. */

/* Waits for all cores of the running region. */
void dspc_port_barrier(void);

dspc_token dspc_port_dma_start(char *to, const char *from, size_t size);
dspc_token dspc_port_dma_start_2d(char *to, const char *from, size_t row_size,
                                  size_t rows, ptrdiff_t to_pitch,
                                  ptrdiff_t from_pitch);
/* Waits for that transfer, and for all that this core has started before it. */
void dspc_port_dma_wait(dspc_token token);

#endif
