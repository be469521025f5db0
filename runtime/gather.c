/* Transfers between a buffer and a range of a partitioned array. */

#include "chip.h"

static dspc_token get(char *near, char *far, size_t size) {
  return dspc_port_dma_start(near, far, size);
}

static dspc_token put(char *near, char *far, size_t size) {
  return dspc_port_dma_start(far, near, size);
}

dspc_token dspc_gather(char *to, char *first, size_t piece_size, size_t offset,
                       size_t size) {
  return move_by_piece(get, to, first, piece_size, offset, size);
}

dspc_token dspc_scatter(char *from, char *first, size_t piece_size,
                        size_t offset, size_t size) {
  return move_by_piece(put, from, first, piece_size, offset, size);
}
