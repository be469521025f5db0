/* The port of DMA to a chip that has none: each transfer is done at its start.
 */

#include "chip.h"

#include <string.h>

PORT dspc_token dspc_port_dma_start(char *to, const char *from, size_t size) {
  memcpy(to, from, size);
  return 0;
}

PORT dspc_token dspc_port_dma_start_2d(char *to, const char *from,
                                       size_t row_size, size_t rows,
                                       ptrdiff_t to_pitch,
                                       ptrdiff_t from_pitch) {
  for (; rows != 0; --rows, to += to_pitch, from += from_pitch)
    memcpy(to, from, row_size);
  return 0;
}

PORT void dspc_port_dma_wait(dspc_token token) {}
