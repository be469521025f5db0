// A restriction holds over its entry point, and not over each call of a part of it.
// RUN: %within 1.05 mcu-rv32 %s --entry=get
// RUN: %within 1.1 mcu-rv32 %s --entry=main
// RUN: sed 's/_Pragma("entrypoint")//' %s > %t.c
// RUN: %within 1.05 mcu-rv32 %t.c --entry=get
// RUN: %within 1.1 mcu-rv32 %t.c --entry=main

volatile int sink;
unsigned left;
__attribute__((noinline)) int get(void) {
  if (left == 0) {
    _Pragma("marker refill")
    sink = 0;
    for (left = 0; left < 16; left++)
      for (int i = 0; i < 50; i++)
        sink = i;
  }
  return --left;
}
int _Pragma("entrypoint")
main(void) {
  for (int i = 0; i < 64; i++)
    sink = get();
  _Pragma("flowrestriction 16*refill <= 1*get")
}
