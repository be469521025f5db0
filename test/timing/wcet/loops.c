// Loops and calls that are bounded with no help. Each is run on its worst input.
// DEFINE: %{all} = --entry=triangle,by_context,walk,shifts,stepped_past,leftover,switched,tabled,recursive,tested_twice,reported
// RUN: %within 1.1 mcu-rv32 %s %{all}
// RUN: %within 1.1 mcu-rv32 %s %{all} --flags='-O2 -fno-dspc'
// RUN: %within 3 quad-dsp %s %{all}
// RUN: %within 2 exposed-rv32e %s %{all} --flags=-O0
// RUN: %within 3 mcu-rv32 %s %{all} --wcet-flags=--effort=0

// One bound for all calls, or for all iterations, is safe and worse.
// RUN: not %within 1.5 mcu-rv32 %s --entry=by_context,triangle --flags='-O1' \
// RUN:   --wcet-flags=--no-contexts | FileCheck %s
// CHECK: by_context {{.*}} 2.{{... }}
// CHECK: 2 of 2 have a bound

#define APART __attribute__((noinline))
volatile unsigned sink;
unsigned input;
int data[300], *somewhere = data;

APART static void spend(unsigned n) {
  for (unsigned i = 0; i < n; i++)
    sink = i;
}

APART void triangle(void) {
  for (int i = 0; i < 90; i++)
    for (int j = 0; j < i; j++)
      sink = j;
}

APART void by_context(void) {
  spend(3);
  spend(20);
  spend(300);
}

APART void walk(void) {
  for (int *p = somewhere, *end = p + (input & 255); p < end; p++)
    sink = *p;
}

APART void shifts(void) {
  for (unsigned v = input; v != 0; v >>= 1)
    spend(10);
}

// The counter never equals its limit.
APART void stepped_past(void) {
  for (int i = 0; i < 290; i += 24) {
    data[i] = 1;
    spend(10);
  }
}

APART void leftover(void) { spend(30 * (input % 17)); }

APART void switched(void) {
  switch (input & 7) {
  case 0:
    spend(1);
    break;
  case 1:
    sink = 1;
  case 2:
    spend(20);
    sink = 2;
    break;
  case 3:
    sink = 3;
    break;
  case 4:
    sink = sink;
    break;
  case 7:
    spend(200);
    sink = 7;
  }
}

APART static void cheap(void) { spend(5); }
APART static void costly(void) { spend(200); }
// It lies between the two, and its address is taken.
APART static void unused(void) { spend(5000); }
APART static void last(void) { spend(7); }
void (*volatile elsewhere)(void) = unused;

APART void tabled(void) {
  static void (*const handlers[])(void) = {cheap, last, 0, costly};
  if (handlers[input & 3])
    handlers[input & 3]();
}

APART static unsigned fibonacci(unsigned n) {
  sink = n;
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
APART void recursive(void) { sink = fibonacci(9); }

APART void tested_twice(void) {
  unsigned x = input, y = sink;
  if (x < y)
    spend(200);
  for (int i = 0; i < 40; i++)
    sink = i;
  if (x >= y)
    spend(200);
}

APART static _Bool tries(void) {
  if (input & 1)
    return 0;
  spend(200);
  return 1;
}
APART void reported(void) {
  if (!tries())
    spend(200);
}

int main(void) {
  static void (*const volatile all[])(void) = {
      triangle, by_context, walk,      shifts,       stepped_past, leftover,
      switched, tabled,     recursive, tested_twice, reported};
  static const unsigned inputs[] = {0, 16, -1u};
  for (int run = 0; run < 3; run++)
    for (unsigned i = 0; i < sizeof all / sizeof *all; i++) {
      input = inputs[run];
      all[i]();
    }
}
