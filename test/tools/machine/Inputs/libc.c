/* Parts of libc that padding could break; the output is the same on the host. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf start;
static _Thread_local int counter = 40, cleared;
static _Thread_local _Alignas(32) char aligned[3];
static volatile double half = 0.5;
static volatile int64_t large = INT64_C(123456789012345);
static volatile size_t length = 61;

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
static void at_exit(void) { puts("at exit"); }

static int compare(const void *left, const void *right) {
  return *(const int *)left - *(const int *)right;
}

__attribute__((noinline)) static void descend(int depth) {
  if (depth == 0)
    longjmp(start, 7);
  descend(depth - 1);
  puts("not reached");
}

static void sort(void) {
  int *values = malloc(10 * sizeof *values), key = 36;
  values = realloc(values, 100 * sizeof *values);
  for (int i = 0; i < 100; i++)
    values[i] = i * 37 % 101;
  qsort(values, 100, sizeof *values, compare);
  int *found = bsearch(&key, values, 100, sizeof *values, compare);
  printf("%d %d %td\n", values[1], values[99], found - values);
  free(values);
}

static void strings(void) {
  char *text = calloc(100, 1), word[8];
  memset(text + 1, 'x', length);
  memcpy(text, "pad 17 2.5 ", length - 50);
  memmove(text + 20, text, length - 20);
  int number = 0;
  float real = 0;
  int fields = sscanf(text, "%7s %d %f", word, &number, &real);
  printf("%zu %d %s %d %g %d\n", strlen(text), fields, word, number, real,
         strcmp(text, text + 20) > 0);
  free(text);
}

static void numbers(void) {
  printf("%.6f %.6f %.6f %.4f\n", sin(half), exp(half), pow(3, half),
         sqrtf((float)half) + logf((float)half));
  printf("%lld %lld %.3f\n", (long long)(large / 1001),
         (long long)(large % 1001), (double)((long double)large / 7e9L));
  errno = 0;
  long clipped = strtol("99999999999999999999", NULL, 10);
  printf("%d %d\n", clipped > 0, errno == ERANGE);
}

int main(void) {
  atexit(at_exit);
  switch (setjmp(start)) {
  case 0:
    descend(5);
    break;
  case 7:
    puts("jumped");
  }
  sort();
  strings();
  numbers();
  volatile uintptr_t address = (uintptr_t)aligned;
  counter += (int)length;
  printf("%d %d %d\n", counter, cleared, (int)(address % 32));
}
