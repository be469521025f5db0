// Prints its time on stdout and its result on stderr.
#include <stdio.h>

int answer(void);

int main(int argc, char **argv) {
  if (argc != 2)
    return 1;
  printf("took %s s\n", argv[1]);
  fprintf(stderr, "%d\n", answer());
  return 0;
}
