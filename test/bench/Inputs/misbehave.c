// Goes wrong in the way that a macro selects.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  puts("result");
#if defined(HANG)
  pause();
#elif defined(UNSTABLE)
  printf("%d\n", getpid());
#elif defined(GCC_DIFFERS) && !defined(__clang__)
  puts("more");
#elif defined(BUILD_ERROR)
#error broken on request
#elif defined(STATUS)
  return STATUS;
#endif
  return 0;
}
