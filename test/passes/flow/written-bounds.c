// A written bound is compared with what the compiler can prove.

// RUN: dspc --machine=mcu-rv32 -O2 %s -o %t.elf 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: dspc-sim --machine=mcu-rv32 --check-flow-facts %t.elf 2>&1 | FileCheck %s --check-prefix=HOLDS
// HOLDS: flow facts: {{.*}} 0 violated

// RUN: dspc --machine=mcu-rv32 -O2 -w -S %s -o - | FileCheck %s --check-prefix=CODE
// RUN: dspc --machine=mcu-rv32 -O2 -w -c %s -o %t.o
// RUN: llvm-readelf -p .dspc.facts %t.o | FileCheck %s --check-prefix=FACTS

// RUN: not dspc --machine=mcu-rv32 -O2 -Werror -c %s -o %t.o
// RUN: dspc --machine=mcu-rv32 -O2 -Wno-pass-failed -c %s -o %t.o 2>&1 | count 0

volatile int limit = 5;
__attribute__((noinline)) void step(void) { limit = 5; }

// A contradicted bound leaves no marker, and the proven one takes its place.
// CODE-LABEL: too_low:
// CODE-NOT: "loop.
// CODE: "count.{{.*}}.body"
// CODE-NOT: "loop.
void too_low(void) {
  // CHECK: :[[@LINE+2]]:{{.*}} warning: ignoring 'loopbound min 0 max 99': the loop runs 100 times
  // FACTS-DAG: "line":[[@LINE+2]],"max":100,"min":0,"proven":true}
#pragma loopbound min 0 max 99
  for (int i = 0; i < 100; i++)
    step();
}

void too_high(void) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: ignoring 'loopbound min 101 max 200': the loop runs at most 100 times
#pragma loopbound min 101 max 200
  for (int i = 0; i < 100 && i < limit; i++)
    step();
}

void triangle(void) {
  for (int i = 50; i < 150; i++)
  // CHECK: :[[@LINE+1]]:{{.*}} warning: ignoring 'loopbound min 0 max 49': the loop runs at least 50 times
#pragma loopbound min 0 max 49
    for (int j = 0; j < i; j++)
      step();
}

// The triangle's longest row is proven to exceed the bound.
void long_row(void) {
  for (int i = 0; i < 150; i++)
  // CHECK: :[[@LINE+1]]:{{.*}} warning: ignoring 'loopbound min 0 max 75': the loop runs up to 149 times
#pragma loopbound min 0 max 75
    for (int j = 0; j < i; j++)
      step();
}

void entered_sideways(void) {
  int n = limit;
  if (n == 5)
    goto inside;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: ignoring 'loopbound min 0 max 1': a jump leads into the loop, past the pragma
#pragma loopbound min 0 max 1
  while (n-- > 0) {
    step();
  inside:
    step();
  }
}

void endless(void) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: ignoring 'loopbound min 0 max 38': the loop runs 40 times
#pragma loopbound min 0 max 38
  for (int i = 1;; i++) {
    step();
    if (i == 40)
      break;
  }
}

// The proven bound is the tighter.
// CODE-LABEL: loose:
// CODE-NOT: "loop.
void loose(void) {
  // FACTS-DAG: "line":[[@LINE+2]],"max":70,"min":0,"proven":true}
#pragma loopbound min 0 max 1000
  for (int i = 0; i < 70 && i < limit; i++)
    step();
}

// The written one is.
// CODE-LABEL: tight:
// CODE: "loop.{{.*}}.entry"
// CODE: "loop.{{.*}}.body"
void tight(void) {
#pragma loopbound min 0 max 5
  for (int i = 0; i < 70 && i < limit; i++)
    step();
}

int main(void) {
  too_low();
  too_high();
  triangle();
  long_row();
  entered_sideways();
  endless();
  loose();
  tight();
}
