// A sum that nothing reads is still a value that the loop carries.
// RUN: %remarks --machine=quad-dsp
// RUN: %same-mapped --cores=1,4

#include <stdio.h>

enum { N = 9000 };
int x[N], y[N];

__attribute__((noinline)) static int fill(void) {
  int sum = 0;
  // expected-remark@+1 {{shared the loop among 4 cores}}
  for (int i = 0; i < N; i++) {
    y[i] = x[i] + i * i;
    sum += y[i];
  }
  return sum;
}

int main(void) {
  fill();
  printf("%d %d\n", y[1], y[N - 1]);
}
