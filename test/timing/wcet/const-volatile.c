// A const volatile parameter may change after the link; main plays the calibration tool.
// RUN: %within 1.01 mcu-rv32 %s --entry=task
//
// The same holds for another compiler's code, whose loads have no notes.
// RUN: riscv64-unknown-elf-gcc -O2 -march=rv32imf -mabi=ilp32f -c %s -o %t.o
// RUN: %within 1.3 mcu-rv32 %t.o --entry=task
//
// RUN: dspc -O2 --machine=mcu-rv32 %s -o %t && echo 'stable taps' > %t.txt
// RUN: dspc-wcet --machine=mcu-rv32 %t --entry=task --annotations=%t.txt | FileCheck %s
// CHECK: task takes at most {{..}} cycles

const volatile unsigned taps = 4;
volatile int sink;
__attribute__((noinline)) void task(void) {
  for (unsigned i = 0; i < taps && i < 1000; i++)
    sink = i;
}
int main(void) {
  unsigned *volatile p = (unsigned *)&taps;
  *p = 1000;
  task();
}
