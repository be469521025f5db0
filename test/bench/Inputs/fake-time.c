// Claims a run time that the flags choose, so that tests know every figure.
#include <stdio.h>

#ifndef SECONDS
#define SECONDS 8
#endif
#ifndef SPEEDUP
#define SPEEDUP 1
#endif
#ifndef ANSWER
#define ANSWER 42
#endif

int main(void) {
  fprintf(stderr, "seconds %f\n", (double)SECONDS / SPEEDUP);
  printf("%d\n", ANSWER);
  return 0;
}
