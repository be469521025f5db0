// A true annotation holds for all versions of its loop, and rules out those for larger counts.
// RUN: grep -n '^  for' %s | sed 's/:.*/ max 40/; s/^/loop true-annotation.c:/' > %t.txt
// RUN: %within 12 mcu-rv32 %s --entry=task --wcet-flags=--annotations=%t.txt
// RUN: %within 100 exposed-rv32 %s --entry=task --wcet-flags=--annotations=%t.txt
// RUN: %within 2 mcu-rv32 %s --entry=task --wcet-flags=--annotations=%t.txt --flags=-Os
//
// A false one is found out in whichever version runs.
// RUN: sed 's/^__attr.* task(void) {/& p = 2000;/' %s > %t.c
// RUN: dspc -O2 --machine=mcu-rv32 %t.c -o %t.elf && echo 'loop task max 40' > %t.txt
// RUN: not dspc-wcet --machine=mcu-rv32 %t.elf --entry=task --annotations=%t.txt 2>&1 | FileCheck %s
// CHECK: error: this bound is too low

int p, q;
float x[2048], y[2048], z[2048];
__attribute__((noinline)) void task(void) {
  for (int i = 0; i < p; i++)
    x[i] = y[i] * 2;
  for (int i = 0; i < q; i++)
    z[i] = y[i] + 1;
}
int main(void) {
  p = q = 40;
  task();
}
