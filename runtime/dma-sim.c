/* The port of DMA to dspc-sim. A token is the number of its transfer. */

#include "chip.h"

/* When the numbers wrap around, one transfer gets 0, for which nobody waits. So
   that one is finished here. */
__attribute__((always_inline)) static inline dspc_token latest_token(void) {
  dspc_token token = DEVICE(DSPC_DMA_STARTED);
  if (__builtin_expect(token == 0, 0))
    while (DEVICE(DSPC_DMA_DONE) != 0)
      continue;
  return token;
}

PORT dspc_token dspc_port_dma_start(char *to, const char *from, size_t size) {
  if (size == 0)
    return 0;
  DEVICE(DSPC_DMA_SOURCE) = (uintptr_t)from;
  DEVICE(DSPC_DMA_TARGET) = (uintptr_t)to;
  DEVICE(DSPC_DMA_START) = size;
  return latest_token();
}

PORT dspc_token dspc_port_dma_start_2d(char *to, const char *from,
                                       size_t row_size, size_t rows,
                                       ptrdiff_t to_pitch,
                                       ptrdiff_t from_pitch) {
  if (row_size == 0 || rows == 0)
    return 0;
  DEVICE(DSPC_DMA_SOURCE) = (uintptr_t)from;
  DEVICE(DSPC_DMA_TARGET) = (uintptr_t)to;
  DEVICE(DSPC_DMA_ROWS) = rows;
  DEVICE(DSPC_DMA_SOURCE_PITCH) = from_pitch;
  DEVICE(DSPC_DMA_TARGET_PITCH) = to_pitch;
  DEVICE(DSPC_DMA_START_2D) = row_size;
  return latest_token();
}

PORT void dspc_port_dma_wait(dspc_token token) {
  /* By the difference, since the numbers may wrap around. */
  if (token != 0)
    while ((ptrdiff_t)(DEVICE(DSPC_DMA_DONE) - token) < 0)
      continue;
}
