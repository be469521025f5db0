// Partitioned arrays get their first contents, and transfers move any range.
// RUN: %build --machine=quad-dsp -DCORES=4 %s -o %t
// RUN: dspc-sim --machine=quad-dsp %t | FileCheck %s
// RUN: %build --machine=octo-tile -DCORES=8 %s -o %t
// RUN: dspc-sim --machine=octo-tile %t | FileCheck %s
// RUN: %build --machine=%S/Inputs/no-dma.yaml -DCORES=2 %s -o %t
// RUN: dspc-sim --machine=%S/Inputs/no-dma.yaml %t | FileCheck %s
// RUN: %build --machine=quad-dsp --board=qemu-virt -DCORES=4 %s -o %t
// RUN: %qemu32 %t -smp 4 | FileCheck %s

// CHECK: all passed

#include "cores.h"

#include <string.h>

/* The last piece is short. */
enum { PIECE = 22, SIZE = CORES * PIECE - 5, ROWS = 3, COLUMNS = 8 };

TAKE(0, 1024);
#define TEXT (BANKS(0) + 0)
#define ZEROS (BANKS(0) + 64)
#define BUFFER (BANKS(core()) + 512)

#define TEN(p) p "0" p "1" p "2" p "3" p "4" p "5" p "6" p "7" p "8" p "9"
static const char image[] = TEN("a") TEN("b") TEN("c") TEN("d") TEN("e")
    TEN("f") TEN("g") TEN("h") TEN("i");

__attribute__((
    used, section("dspc_arrays"))) static const struct dspc_array arrays[] = {
    {TEXT, PIECE, SIZE, image}, {ZEROS, PIECE, SIZE, NULL}};

static char at(char *first, size_t offset) {
  return first[offset / PIECE * (BANKS(1) - BANKS(0)) + offset % PIECE];
}

static void read_range(char *to, size_t offset, size_t size, int by_dma) {
  memset(to - 1, '#', size + 2);
  if (by_dma)
    dspc_port_dma_wait(dspc_gather(to, TEXT, PIECE, offset, size));
  else
    dspc_copy_in(to, TEXT, PIECE, offset, size);
  REQUIRE(memcmp(to, image + offset, size) == 0);
  REQUIRE(to[-1] == '#' && to[size] == '#');
}

static void read_ranges(void *unused) {
  for (int by_dma = 0; by_dma < 2; ++by_dma)
    for (size_t offset = core(); offset <= SIZE; offset += 11) {
      read_range(BUFFER + 8, offset, SIZE - offset, by_dma);
      read_range(BUFFER + 9, offset, (SIZE - offset) / 3, by_dma);
    }
}

/* Each core writes a share that is out of step with the pieces. */
static void write_share(void *by_dma) {
  size_t begin = core() == 0 ? 0 : core() * PIECE - 7,
         end = core() == CORES - 1 ? SIZE : (core() + 1) * PIECE - 7;
  char *from = BUFFER + core();
  for (size_t i = begin; i < end; ++i)
    from[i - begin] = i + *(int *)by_dma;
  if (*(int *)by_dma)
    dspc_port_dma_wait(dspc_scatter(from, ZEROS, PIECE, begin, end - begin));
  else
    dspc_copy_out(from, ZEROS, PIECE, begin, end - begin);
}

static int matrix[ROWS][CORES * COLUMNS];

/* Turns its block of columns upside down, and doubles it. */
static void flip_block(void *unused) {
  int (*block)[COLUMNS] = (void *)BUFFER;
  char *home = (char *)&matrix[0][core() * COLUMNS];
  REQUIRE(dspc_port_dma_start(BUFFER, home, 0) == 0);
  REQUIRE(dspc_port_dma_start_2d(BUFFER, home, 4, 0, 4, 4) == 0);
  dspc_port_dma_wait(0);
  dspc_port_dma_wait(
      dspc_port_dma_start_2d((char *)block[ROWS - 1], home, sizeof *block, ROWS,
                             -(ptrdiff_t)sizeof *block, sizeof *matrix));
  dspc_token last = 0;
  for (int row = 0; row < ROWS; ++row) {
    for (int column = 0; column < COLUMNS; ++column)
      block[row][column] *= 2;
    last = dspc_port_dma_start(home + row * sizeof *matrix, (char *)block[row],
                               sizeof *block);
  }
  dspc_port_dma_wait(last);
}

int main(void) {
  for (size_t i = 0; i < SIZE; ++i)
    REQUIRE(at(TEXT, i) == image[i] && at(ZEROS, i) == 0);
  dspc_fork(read_ranges, NULL, CORES);

  for (int by_dma = 0; by_dma < 2; ++by_dma) {
    dspc_fork(write_share, &by_dma, CORES);
    for (size_t i = 0; i < SIZE; ++i)
      REQUIRE(at(ZEROS, i) == (char)(i + by_dma));
  }

  for (int row = 0; row < ROWS; ++row)
    for (int column = 0; column < CORES * COLUMNS; ++column)
      matrix[row][column] = 100 * row + column;
  dspc_fork(flip_block, NULL, CORES);
  for (int row = 0; row < ROWS; ++row)
    for (int column = 0; column < CORES * COLUMNS; ++column)
      REQUIRE(matrix[row][column] == 2 * (100 * (ROWS - 1 - row) + column));
  puts("all passed");
}
