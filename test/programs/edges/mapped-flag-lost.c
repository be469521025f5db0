// A flag that each iteration sets is set after the loop.
#include <stdio.h>
int table[16], dirty;
__attribute__((noinline)) void fill(int value) {
  for (int i = 0; i < 16; i++) {
    table[i] += value;
    dirty = 1;
  }
}
int main(void) {
  volatile int value = 3;
  fill(value);
  printf("%d %d\n", table[15], dirty);
}
