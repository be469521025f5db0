// Start-up code sets up sections of any name, from an image that fits the rom.
// DEFINE: %{machine} = --machine=%S/Inputs/rom-core.yaml
// RUN: %run rom-core | FileCheck %s -DKEPT=a5a5a5a5
// RUN: llvm-objdump -d %t.elf | grep fence.i
// RUN: llvm-objcopy -O binary %t.elf %t.bin
// RUN: %python -c "import os, sys; sys.exit(os.path.getsize(r'%t.bin') > 40000)"
// RUN: qemu-system-riscv32 -M virt -nic none -display none -bios %t.bin \
// RUN:   -chardev stdio,id=console -semihosting-config enable=on,chardev=console \
// RUN:   < /dev/null | FileCheck %s -DKEPT=0
// CHECK: 5 0 6 [[KEPT]], 21 in RAM: 1, 33 entries

// The printed script does not know the names, and so has one rule for all.
// RUN: dspc %{machine} --print-linker-script > %t.ld
// RUN: %run rom-core -T %t.ld -DWITHOUT_TABLE | FileCheck %s -DKEPT=a5a5a5a5

// RUN: %run rom-core -Wl,--section-start=.config=0x8010c000,--section-start=.state=0x8010d000 \
// RUN:   | FileCheck %s -DKEPT=a5a5a5a5

// The simulator has nothing but the rom.
// RUN: sed '/^  .other/s/AT> rom/AT> external/' %t.ld > %t.lost.ld
// RUN: not %run rom-core -T %t.lost.ld -DWITHOUT_TABLE 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: error: {{.*}} boots from its rom alone, and the contents of '.other' are not there

// RUN: not %run rom-core -DFIRST='= 1' 2>&1 | FileCheck %s --check-prefix=NOINIT
// NOINIT: error: the section '.noinit' has initial data

#include <stdint.h>
#include <stdio.h>

#define IN(name) __attribute__((section(name), used, retain))
#ifndef FIRST
#define FIRST
#endif

IN(".config") volatile int gain = 5;
IN("dma buffers") volatile char buffer[20000];
IN(".state") volatile int state;
IN(".noinit") volatile unsigned boots FIRST;
#ifdef WITHOUT_TABLE
static _Thread_local volatile int own = 6;
#define TOTAL 33
#else
IN(".locals") static _Thread_local volatile int own = 6;
IN("table") int first = 11;
IN("table") int second = 22;
extern volatile int __start_table[], __stop_table[];
#define TOTAL __start_table[0] + __stop_table[-1]
#endif

IN(".ramfunc") __attribute__((noinline)) int triple(int x) { return 3 * x; }

IN(".boot") __attribute__((noinline)) int first_value(void) {
  return gain + state;
}

int main(void) {
  printf("%d %d %d %x, %d in RAM: %d, %d entries\n", first_value(),
         buffer[19999], own, boots, triple(gain + 2),
         (uintptr_t)triple >= 0x80100000, TOTAL);
}
