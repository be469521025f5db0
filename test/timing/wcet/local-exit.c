// A program's own function called exit is analysed like any other.
// RUN: %within 1.01 mcu-rv32 %s --entry=task
// RUN: %within 1.01 mcu-rv32 %s --entry=task --flags='-O2 -fno-builtin -w -Dstatic= -Dexit=abort'

volatile int sink, event;
static __attribute__((noinline)) void exit(int state) { sink = state; }
static __attribute__((noinline)) void enter(int state) {
  for (int i = 0; i < 1000; i++)
    sink = i + state;
}
__attribute__((noinline)) void task(void) {
  if (event) {
    exit(event);
    enter(event);
  }
}
int main(void) {
  event = 1;
  task();
}
