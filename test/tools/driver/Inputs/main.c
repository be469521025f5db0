#include <stdio.h>

int sum(const int *values, int count);

int main(void) {
  int values[] = {1, 2, 3, 36};
  printf("sum %d\n", sum(values, 4));
  return 0;
}
