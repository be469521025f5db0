// Regions and transfers that are written by hand, so that each kind of waiting
// decides the time.
// DEFINE: %{flags} = --flags='-O2 -I %S/../../../runtime'
// RUN: %within 1.6 quad-dsp %s %{flags} --entry=uneven,transfers,alone
// RUN: %within 1.6 octo-tile %s %{flags} --entry=uneven,transfers,alone
// RUN: %within 3 quad-dsp %s %{flags} --entry=crowded,phases
// RUN: %within 3 octo-tile %s %{flags} --entry=crowded,phases

#include "parallel.h"

#define APART __attribute__((noinline))
static volatile int *const external = (int *)0x84000000;

static size_t this_core(void) {
  size_t core;
  __asm__("csrr %0, mhartid" : "=r"(core));
  return core;
}

static void spin(unsigned count) {
  for (unsigned i = 0; i < count; i++)
    __asm__ volatile("");
}

// The last core takes longest.
static void by_number(void *unused) { spin(2000 * this_core() + 1); }
APART void uneven(void) { dspc_fork(by_number, 0, 4); }

static void on_bus(void *unused) {
  for (int i = 0; i < 500; i++)
    external[this_core()] = i;
}
APART void crowded(void) { dspc_fork(on_bus, 0, 4); }

// Another core is the slow one in each phase, so no core's own work is a bound.
static void in_turns(void *unused) {
  for (size_t phase = 0; phase < 4; phase++) {
    if (phase == this_core())
      spin(5000);
    dspc_port_barrier();
  }
}
APART void phases(void) { dspc_fork(in_turns, 0, 4); }

APART void transfers(void) {
  static char buffer[8192];
  dspc_port_dma_wait(
      dspc_port_dma_start(buffer, (char *)external, sizeof buffer));
  dspc_port_dma_wait(
      dspc_port_dma_start_2d((char *)external, buffer, 128, 40, 512, 128));
}

// Outside a region, nobody else asks for the bus.
APART void alone(void) { on_bus(0); }

int main(void) {
  uneven();
  crowded();
  phases();
  transfers();
  alone();
}
