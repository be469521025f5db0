// memset, memcpy and memcmp at every alignment and at each length up to past
// their unrolled loops, checked byte by byte.
// RUN: %on-machine %s --machines=mcu-rv32,exposed-rv32e,exposed-rv64 --flags='-O1 -fno-builtin'

#include <stdio.h>
#include <string.h>

enum { ROOM = 112 };
static _Alignas(16) unsigned char source[ROOM], target[ROOM];

static int differences(int first, int size, int from) {
  int count = 0;
  for (int i = 0; i < ROOM; i++) {
    int isInside = i >= first && i < first + size;
    count += target[i] != (!isInside  ? 0
                           : from < 0 ? 0xa5
                                      : source[from + i - first]);
    target[i] = 0;
  }
  return count;
}

int main(void) {
  int wrong = 0;
  for (int i = 0; i < ROOM; i++)
    source[i] = 255 - i;
  for (int size = 0; size < 90; size++)
    for (int first = 0; first < 8; first++) {
      wrong += memset(target + first, 0x1a5, size) != target + first;
      wrong += differences(first, size, -1);
      for (int from = 0; from < 8; from++) {
        wrong += memcpy(target + first, source + from, size) != target + first;
        wrong += memcmp(target + first, source + from, size) != 0;
        wrong += memcmp(target + first, source + from, size + 1) >= 0;
        wrong += differences(first, size, from);
      }
    }
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
