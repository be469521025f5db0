// A forked child can run a loop that its parent has shared among threads.
// RUN: dspc -O3 -fparallelize -Rpass=dspc %s -o %t 2>&1 | grep 'among threads'
// RUN: env OMP_NUM_THREADS=2 %t | grep -x 'child status 0'
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
enum { N = 1000 };
float x[N][N], y[N][N];
__attribute__((noinline)) void scale(float g) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      y[i][j] = x[i][j] * g + 1;
}
int main(void) {
  scale(1.0f);
  if (fork() == 0) {
    alarm(5);
    scale(2.0f);
    _exit(0);
  }
  int status;
  wait(&status);
  printf("child status %d\n", status);
}
