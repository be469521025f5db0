// A bound that ends in the middle of an unrolled body.
// RUN: %within 1.05 exposed-rv32 %s --entry=odd,even
// RUN: %within 1.05 exposed-rv32 %s --entry=odd,even --wcet-flags=--effort=0

volatile int sink;
char five[20] = "12345", six[20] = "123456";

#define SEARCH(name, text, bound)                                              \
  __attribute__((noinline)) void name(void) {                                  \
    _Pragma(bound)                                                             \
    _Pragma("clang loop unroll_count(2)")                                      \
    for (char *p = text; *p; p++)                                              \
      sink = *p;                                                               \
  }

SEARCH(odd, five, "loopbound min 0 max 5")
SEARCH(even, six, "loopbound min 0 max 6")

int main(void) {
  odd();
  even();
}
