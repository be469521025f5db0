// Where a chip has no DMA engine, a transfer's rows count like any loop's.
// RUN: sed '/^dma:/d' %source-dir/machines/quad-dsp.yaml > %t.yaml
// RUN: %within 1.5 %t.yaml %s --entry=task --flags='-O2 -iquote %source-dir/runtime'

#include "parallel.h"

char near[400], far[4000];
volatile int wanted = 1;

__attribute__((noinline)) void task(void) {
  if (wanted)
    dspc_port_dma_wait(dspc_port_dma_start_2d(near, far, 4, 100, 4, 40));
}

int main(void) { task(); }
