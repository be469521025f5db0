/* From reset to main. */

#include "board.h"

#include <stdlib.h>
#include <string.h>

#pragma weak dspc_arguments

/* The linker script lists the memory to set up: `size` bytes at `start` are
   copied from `image`, and the rest up to `end` are cleared. */
struct area {
  char *start, *end;
  const char *image;
  size_t size;
};
extern const struct area __dspc_areas[], __dspc_areas_end[];

#if DSPC_HAS_ROM
/* The code that runs from RAM. A script need not have any. */
__attribute__((weak)) extern char __dspc_ram_code[], __dspc_ram_code_end[],
    __dspc_ram_code_image[];

/* Not by memcpy, which may be part of it. */
__attribute__((no_builtin)) static void copy_code(void) {
  size_t size = __dspc_ram_code_end - __dspc_ram_code;
  if (size == 0)
    return;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < size; ++i)
    __dspc_ram_code[i] = __dspc_ram_code_image[i];
  __asm__ volatile(".option push\n"
                   ".option arch, +zifencei\n"
                   "fence.i\n"
                   ".option pop"
                   :
                   :
                   : "memory");
}
#else
static void copy_code(void) {}
#endif

int main(int argc, char **argv);
void __libc_init_array(void);

/* picolibc calls these if they exist. On RV64 its test for that cannot reach
   address 0, so they have to. */
__attribute__((weak)) void _init(void) {}
__attribute__((weak)) void _fini(void) {}

/* With this, the thread-local block always starts with initial data. */
__attribute__((used, retain)) static _Thread_local char anchor = 1;

#if DSPC_HAS_MAPPING
/* With these, a section that the script does not name has a neighbour of its
   kind in external memory, and the linker keeps it out of the banks. */
__attribute__((used, retain, section(".data.dspc.far"))) static char far_data =
    1;
__attribute__((used, retain, section(".bss.dspc.far"))) static char far_zero;

/* fork.c and arrays.c replace these, where the program needs them. */
__attribute__((weak)) void __dspc_prepare_cores(void) {}
__attribute__((weak)) void __dspc_set_up_arrays(void) {}
#endif

__attribute__((used)) static void __dspc_run(void) {
  copy_code();
  for (const struct area *area = __dspc_areas; area != __dspc_areas_end;
       ++area) {
    if (area->image != area->start)
      memcpy(area->start, area->image, area->size);
    memset(area->start + area->size, 0, area->end - area->start - area->size);
  }
#if DSPC_HAS_MAPPING
  __dspc_prepare_cores();
  __dspc_set_up_arrays();
#endif
  char *none = NULL, **argv = &none;
  int argc = dspc_arguments ? dspc_arguments(&argv) : 0;
  __libc_init_array();
  exit(main(argc, argv));
}

#if DSPC_HAS_CSRS
/* Without a handler, a fault would send the core to address 0. The status is
   that of a process that SIGSEGV has killed. */
__attribute__((naked, aligned(4))) void __dspc_unhandled_trap(void) {
  __asm__("la sp, __stack\n"
          "li a0, 139\n"
          "tail _exit");
}

/* Where a core stays that the program does not use. */
__attribute__((naked)) void dspc_port_park(void) {
  __asm__("1: wfi\n"
          "j 1b");
}

/* Where each core but the first goes, with its number in a0. */
__attribute__((naked, weak)) void __dspc_worker_entry(void) {
  __asm__("tail dspc_port_park");
}
#endif

__attribute__((naked, section(".text.dspc.start"))) void _start(void) {
  __asm__(".option push\n"
          ".option norelax\n"
          "la gp, __global_pointer$\n"
          ".option pop\n"
          "la tp, __tls_base\n"
#ifdef __riscv_flen
          /* mstatus.FS turns the floating-point unit on. */
          "li t0, 0x2000\n"
          "csrs mstatus, t0\n"
          "csrw fcsr, zero\n"
#endif
#if DSPC_HAS_CSRS
          ".option push\n"
          ".option arch, +zicsr\n"
          "la t0, __dspc_unhandled_trap\n"
          "csrw mtvec, t0\n"
          "csrr a0, mhartid\n"
          ".option pop\n"
          "beqz a0, 2f\n"
          "tail __dspc_worker_entry\n"
          "2:\n"
#endif
          "la sp, __stack\n"
          "tail __dspc_run");
}
