/* What the tests of the runtime share. They define CORES. */

#include "parallel.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Of quad-dsp and of octo-tile. */
#define BANKS(core) ((char *)0x90000000 + (core) * 0x100000)

/* Keeps other data away from these bytes of the banks. */
#define TAKE(begin, end)                                                       \
  __asm__(".pushsection .dspc.taken, \"\", @progbits\n"                        \
          ".word " #begin ", " #end "\n"                                       \
          ".popsection")

#define REQUIRE(condition)                                                     \
  ((condition) ? (void)0                                                       \
               : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static inline size_t core(void) {
  size_t number;
  __asm__("csrr %0, mhartid" : "=r"(number));
  return number;
}
