// Arguments on the stack differ from one recursive call to the next.
// RUN: %within 15 mcu-rv32 %s --entry=task

volatile int sink;
int levels = 5;

__attribute__((noinline)) void deeper(int level, int b, int c, int d, int e,
                                      int f, int g, int h, unsigned count) {
  for (unsigned i = 0; i < (count & 1023); i++)
    sink = i;
  if (level > 0)
    deeper(level - 1, c, d, e, f, g, h, b, 4 * count);
  sink = b;
}

__attribute__((noinline)) void task(void) {
  _Pragma("marker top")
  sink = 0;
  _Pragma("flowrestriction 1*deeper <= 6*top")
  volatile unsigned one = 1;
  deeper(levels, 0, 0, 0, 0, 0, 0, 0, one);
}

int main(void) { task(); }
