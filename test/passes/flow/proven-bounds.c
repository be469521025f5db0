// Loops of the final code get bounds without any pragma.

// RUN: dspc --machine=mcu-rv32 -O2 -c %s -o %t.o
// RUN: llvm-readelf -p .dspc.facts %t.o > %t.facts
// RUN: FileCheck %s < %t.facts
// RUN: grep '"kind":"loop"' %t.facts | count 11

// Neither clang's build nor one for an operating system has any.
// RUN: dspc --machine=mcu-rv32 -O2 -fno-dspc -S %s -o - | not grep dspc.facts
// RUN: dspc --machine=exposed-rv64 --target=riscv64-linux-gnu -O2 -S %s -o - | not grep dspc.facts

int more(void);
int values[1000];

void constant(void) {
  // CHECK-DAG: "line":[[@LINE+1]],"max":300,"min":0,"proven":true}
  for (int i = 0; i < 300 && more(); i++)
    ;
}

void triangle(void) {
  // CHECK-DAG: "line":[[@LINE+1]],"max":200,"min":0,"proven":true}
  for (int i = 0; i < 200; i++)
    // CHECK-DAG: "line":[[@LINE+1]],"max":200,"min":0,"proven":true}
    for (int j = i; j < 200; j++)
      more();
}

// The bound is that of the loop as it is emitted.
void unrolled(void) {
  // CHECK-DAG: "line":[[@LINE+1]],"max":125,"min":0,"proven":true}
  for (int i = 0; i < 1000; i++)
    values[i] *= values[i];
}

// Where the unrolled loop's test skips it, its count would be huge.
void short_rows(short *a, short *b) {
  // CHECK-DAG: "line":[[@LINE+1]],"max":60,"min":0,"proven":true}
  for (int n = 1; n <= 60 && more(); n++)
    // CHECK-DAG: "line":[[@LINE+2]],"max":14,"min":0,"proven":true}
    // CHECK-DAG: "line":{{[0-9]+}},"max":3,"min":0,"proven":true}
    for (int m = 1; m <= 60 - n; m++)
      a[m] += a[m + 1] * b[m];
}

// Each clone has its own. The original has none.
__attribute__((noinline)) void repeat(int n) {
  // CHECK-DAG: "line":[[@LINE+2]],"max":90,"min":0,"proven":true}
  // CHECK-DAG: "line":[[@LINE+1]],"max":110,"min":0,"proven":true}
  for (int i = 0; i < n; i++)
    more();
}

void clones(void) {
  repeat(90);
  repeat(110);
}

// LLVM starts this counter from `mode`, which it knows to be 0.
void behind_case(int mode) {
  switch (mode) {
  case 0:
    // CHECK-DAG: "line":[[@LINE+1]],"max":160,"min":0,"proven":true}
    for (int i = 0; i < 160; i++)
      values[i] = more();
    break;
  case 1:
    more();
    break;
  case 5:
    // CHECK-DAG: "line":[[@LINE+1]],"max":170,"min":0,"proven":true}
    for (int i = 0; i < 170; i++)
      more();
  }
}

void uncounted(void) {
  while (more())
    ;
}
