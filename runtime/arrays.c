/* Gives the pieces of partitioned arrays their first contents. */

#include "chip.h"

#include <string.h>

extern const struct dspc_array __dspc_arrays[], __dspc_arrays_end[];

static void set_up_own_pieces(void *unused) {
  dspc_token token = 0;
  for (const struct dspc_array *array = __dspc_arrays;
       array != __dspc_arrays_end; ++array) {
    size_t piece_size = array->piece_size;
    for (size_t number = this_core(), offset;
         piece_size != 0 && (offset = number * piece_size) < array->size;
         number += DSPC_CORES) {
      char *piece = piece_at(array->first, piece_size, number);
      size_t rest = array->size - offset,
             size = rest < piece_size ? rest : piece_size;
      if (array->image)
        token = dspc_port_dma_start(piece, array->image + offset, size);
      else
        memset(piece, 0, size);
    }
  }
  dspc_port_dma_wait(token);
}

void __dspc_set_up_arrays(void) {
  dspc_fork(set_up_own_pieces, NULL, DSPC_CORES);
}
