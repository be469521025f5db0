// A loopbound that the analysis disproves is an error, until an annotation overrules it.
// RUN: dspc -O2 --machine=mcu-rv32 %s -o %t
// RUN: not dspc-wcet --machine=mcu-rv32 %t --entry=task 2> %t.err | count 0
// RUN: FileCheck %s < %t.err
// CHECK: low-pragma.c:[[#]]: error: the 'loopbound' of 4 is too low
// RUN: sed -n 's/.*annotation file: \(.*\)COUNT/\18/p' %t.err > %t.txt
// RUN: %within 1.05 mcu-rv32 %s --entry=task --wcet-flags=--annotations=%t.txt

volatile unsigned sink, n;
unsigned char data[64];
__attribute__((noinline)) void task(void) {
  if (n) {
    unsigned i = 0;
    _Pragma("loopbound min 0 max 4")
    while (i < 8 || *(volatile unsigned char *)&data[i & 63])
      sink = i++;
    for (int i = 0; i < 1000; i++)
      sink = i;
  }
}
int main(void) {
  n = 1;
  task();
}
