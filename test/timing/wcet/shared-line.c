// On a line with two loops, the suggested annotation names one, and one for the
// line does not cut short the loop that has a bound of its own.
// RUN: dspc -Os --machine=mcu-rv32 %s -o %t
// RUN: not dspc-wcet --machine=mcu-rv32 %t --entry=task 2> %t.err
// RUN: sed -n 's/.*annotation file: \(loop task+0x.*\)COUNT/\12/p' %t.err > %t.txt
// RUN: %within 1.6 mcu-rv32 %s --entry=task --flags=-Os --wcet-flags=--annotations=%t.txt
// RUN: sed -n 's/.*\(shared-line.c:[0-9]*\): error.*/loop \1 max 2/p' %t.err > %t.txt
// RUN: %within 1.6 mcu-rv32 %s --entry=task --flags=-Os --wcet-flags=--annotations=%t.txt

#define CLEAR(n)                                                               \
  for (int j = 0; j < (n); j++)                                                \
  sink = 0
int rounds;
unsigned char length;
volatile int sink;
__attribute__((noinline)) void task(void) {
  int i = 0;
  // clang-format off
  do { sink = i;
    CLEAR(length); } while (++i < rounds);
  // clang-format on
}
int main(void) {
  rounds = 2;
  length = 250;
  task();
}
