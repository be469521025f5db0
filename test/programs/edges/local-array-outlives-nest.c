// A call that does not return reads a loop's local array, through a choice or a stored pointer.
#include <setjmp.h>
#include <stdio.h>

enum { ROWS = 200, N = 64 };
int x[ROWS][N], w[N][N], y[ROWS], *kept;
static jmp_buf back;

__attribute__((noinline, noreturn)) static void give_up(const int *row) {
  // This covers the frames that have ended.
  volatile int filler[600];
  for (int i = 0; i < 600; i++)
    filler[i] = -1;
  long long sum = filler[0];
  for (int j = 0; j < N; j++)
    sum += row[j];
  printf("%lld\n", sum);
  longjmp(back, 1);
}

#define PRODUCTS(name, choose, pointer)                                        \
  __attribute__((noinline)) void name(int rows, int key) {                     \
    for (int i = 0; i < rows; i++) {                                           \
      int plus[N], minus[N];                                                   \
      for (int j = 0; j < N; j++) {                                            \
        int s = 0;                                                             \
        for (int k = 0; k < N; k++)                                            \
          s += x[i][k] * w[k][j];                                              \
        plus[j] = s, minus[j] = -s;                                            \
      }                                                                        \
      choose;                                                                  \
      y[i] = minus[key % N];                                                   \
      if (x[i][1] == key)                                                      \
        give_up(pointer);                                                      \
    }                                                                          \
  }
PRODUCTS(chosen, const int *row = x[i][0] & 1 ? plus : minus, row)
PRODUCTS(stored, kept = plus, kept)

int main(void) {
  static volatile int rows = ROWS, key = 151;
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < N; j++)
      x[i][j] = i + j, w[i % N][j] = i ^ j;
  if (!setjmp(back))
    chosen(rows, key);
  if (!setjmp(back))
    stored(rows, key);
}
