// For a machine, a clone is weighed by what it takes off the worst-case time.

// RUN: dspc --machine=mcu-rv32 -O2 -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 \
// RUN:   | grep 'remark:.*cloned' | FileCheck %s --implicit-check-not=cloned

// Elsewhere the cheap path is worth a clone too.
// RUN: dspc -O2 -Rpass=dspc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: cloned 'process(1)'

int values[64];
int more(void);

__attribute__((noinline)) void process(int isThorough) {
  if (!isThorough) {
    values[0] = 0;
    return;
  }
  for (int i = 0; i < 64; i++)
    values[i] += more();
}

void modes(void) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: cloned 'process(0)'
  process(0);
  // CHECK-DAG: :[[@LINE+1]]:3: remark: 'process(1)' not cloned: it would not lower the worst-case time
  process(1);
}

// A written bound is what the clone has to beat.
__attribute__((noinline)) void repeat(int n) {
#pragma loopbound min 0 max 500
  for (int i = 0; i < n; i++)
    more();
}

void lengths(void) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: cloned 'repeat(400)'
  repeat(400);
  // CHECK-DAG: :[[@LINE+1]]:3: remark: 'repeat(500)' not cloned: it would not lower the worst-case time
  repeat(500);
}
