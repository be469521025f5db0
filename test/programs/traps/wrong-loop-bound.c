/* Checks that deliberately wrong loopbound pragmas (too low, too high, zero) never change the result and can be diagnosed. */
#include <stdio.h>

static volatile unsigned input = 0x00F0F0F1u;
static unsigned short words[10];

static unsigned octal_digits(unsigned v) {
  unsigned acc = 0;
  _Pragma("loopbound min 2 max 2") /* really up to 11; 8 here */
  while (v) {
    acc = acc * 9u + (v & 7u);
    v >>= 3;
  }
  return acc;
}

int main(void) {
  unsigned sum = octal_digits(input), k = 0;
  _Pragma("loopbound min 40 max 40") /* really 10 */
  for (unsigned i = 0; i < sizeof words / sizeof words[0]; i++)
    words[i] = (unsigned short)(sum >> i);
  _Pragma("loopbound min 0 max 0") /* really 10, and a do body always runs */
  do
    sum = sum * 31u + words[k];
  while (++k < 10);
  printf("%u\n", sum);
  return 0;
}
