/* What the parallel runtime knows of the machine. The link defines:

   DSPC_CORES               the count of cores in use
   DSPC_BANK_STRIDE         from one core's banks to the next one's, if any
   DSPC_RUNTIME_AREA        the runtime's part of core 0's, if there is room
   DSPC_RUNTIME_AREA_BYTES  its size
   DSPC_WAKE, DSPC_DMA_*    the simulator's registers */

#ifndef DSPC_RUNTIME_CHIP_H
#define DSPC_RUNTIME_CHIP_H

#include "parallel.h"

#include <stdint.h>

/* A program may replace it. It also stays out of line, where the simulator
   knows it by its name. */
#define PORT __attribute__((weak, noinline))

#define DEVICE(address) (*(volatile uintptr_t *)(intptr_t)(address))

static inline size_t this_core(void) {
  size_t core = 0;
#if DSPC_CORES > 1
  __asm__(".option push\n"
          ".option arch, +zicsr\n"
          "csrr %0, mhartid\n"
          ".option pop"
          : "=r"(core));
#endif
  return core;
}

/* Without banks, the pieces of an array simply follow each other. */
static inline char *piece_at(char *first, size_t piece_size, size_t number) {
#ifdef DSPC_BANK_STRIDE
  piece_size = DSPC_BANK_STRIDE;
#endif
  return (char *)((uintptr_t)first + number * piece_size);
}

typedef dspc_token mover(char *near, char *far, size_t size);

/* Calls `move` for the part of the range in each piece, and returns the last
   token. */
__attribute__((always_inline)) static inline dspc_token
move_by_piece(mover *move, char *near, char *first, size_t piece_size,
              size_t offset, size_t size) {
  dspc_token token = 0;
  if (size == 0)
    return token;
  size_t number = offset / piece_size;
  for (offset -= number * piece_size; size != 0; offset = 0, ++number) {
    size_t part = piece_size - offset < size ? piece_size - offset : size;
    token = move(near, piece_at(first, piece_size, number) + offset, part);
    near += part;
    size -= part;
  }
  return token;
}

#endif
