/* Checks a nest whose inner lower bound and one subscript are products of outer counters. */
#include <stdio.h>

static unsigned table[8][40], marks[64];

int main(void) {
  unsigned sum = 0;
  for (int stage = 0; stage < 8; stage++)
    for (int row = 0; row <= stage; row++)
      for (int col = stage * (stage + 1) - row; col < 40; col++) {
        table[row][col] = table[row][col] * 3u + (unsigned)(col + stage);
        marks[row * stage] += table[row][col];
      }
  for (int r = 0; r < 8; r++)
    for (int c = 0; c < 40; c++)
      sum = sum * 31u + table[r][c];
  for (int i = 0; i < 64; i++)
    sum = sum * 31u + marks[i];
  printf("%u\n", sum);
  return 0;
}
