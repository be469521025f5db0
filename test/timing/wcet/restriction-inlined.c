// A restriction counts the calls of another file's function that the link inlines.
// RUN: %within 1.1 quad-dsp %s --flags='-O2 %S/Inputs/counted.c'
// RUN: %within 1.1 mcu-rv32 %s --flags='-O2 %S/Inputs/counted.c'
//
// Where that file may have inlined calls itself, the restriction is of no use.
// RUN: dspc -O2 --machine=mcu-rv32 -DCALLS_IT_TOO %s %S/Inputs/counted.c -o %t
// RUN: dspc-wcet --machine=mcu-rv32 %t 2>&1 | FileCheck %s
// CHECK: warning: ignoring this flow restriction: calls of 'work' may have been inlined

extern volatile unsigned input;
void work(void);
void (*const volatile indirect)(void) = work;
void _Pragma("entrypoint")
task(void) {
  work();
  work();
  work();
  work();
  indirect();
}
int main(void) {
  input = -1;
  task();
  _Pragma("flowrestriction 1*pass <= 21*work")
}
