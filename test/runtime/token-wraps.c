// A wait covers its transfer also where the count of transfers wraps around. The
// port runs on the host here, with an engine that finishes on every third look.
// RUN: %clang -O1 -iquote %S/../../runtime %s -o %t && %t

#include <stddef.h>
#include <stdint.h>

#define DSPC_RUNTIME_CHIP_H
#include "parallel.h"
#define PORT

enum {
  DSPC_DMA_SOURCE,
  DSPC_DMA_TARGET,
  DSPC_DMA_ROWS,
  DSPC_DMA_SOURCE_PITCH,
  DSPC_DMA_TARGET_PITCH,
  DSPC_DMA_START,
  DSPC_DMA_START_2D,
  DSPC_DMA_STARTED,
  DSPC_DMA_DONE
};
static uintptr_t registers[DSPC_DMA_DONE + 1], looks;
#define STARTED registers[DSPC_DMA_STARTED]
#define DONE registers[DSPC_DMA_DONE]

static uintptr_t *device(int number) {
  STARTED += number == DSPC_DMA_START || number == DSPC_DMA_START_2D;
  DONE += number == DSPC_DMA_DONE && DONE != STARTED && ++looks % 3 == 0;
  return &registers[number];
}
#define DEVICE(number) (*device(number))

#include "dma-sim.c"

int main(void) {
  for (int has_rows = 0; has_rows < 2; has_rows++) {
    STARTED = DONE = -3;
    for (int i = 0; i < 6; i++) {
      dspc_port_dma_wait(has_rows ? dspc_port_dma_start_2d(0, 0, 4, 2, 4, 4)
                                  : dspc_port_dma_start(0, 0, 4));
      if (DONE != STARTED)
        return 1;
    }
  }
}
