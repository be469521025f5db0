#include <stdio.h>

enum { Rows = 24, Columns = 32 };
int image[Rows][Columns], sums[Columns];

__attribute__((noinline)) void scale(void) {
  for (int column = 0; column < Columns; column++)
    for (int row = 0; row < Rows; row++)
      sums[column] += (image[row][column] + row) * column;
}

int main(void) {
  scale();
  printf("%d\n", sums[Columns - 1]);
}
