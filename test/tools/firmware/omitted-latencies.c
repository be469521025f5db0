// Without interlocks, a program may use only the latencies that the file gives.
// DEFINE: %{machine} = --machine=%S/Inputs/omitted-latencies.yaml
// RUN: %run omitted-latencies -DOPERATOR=+

// RUN: not %run omitted-latencies -DOPERATOR=/ 2>&1 | FileCheck %s
// RUN: not dspc %{machine} -DOPERATOR=/ -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}}'div {{.*}} does not give 'pipeline.latency.div'

// So may the code that only the link brings.
// RUN: rm -f %t.elf
// RUN: not %run omitted-latencies -DOPERATOR=+ -DPRINTS 2>&1 | FileCheck %s
// RUN: not ls %t.elf

// RUN: dspc %{machine} -DOPERATOR=/ -fno-sched-delay %s -o %t.elf
// RUN: not dspc-hazards %{machine} %t.elf 2>&1 | FileCheck %s
// RUN: not dspc-sim %{machine} %t.elf 2>&1 | FileCheck %s
// RUN: not dspc-wcet %{machine} %t.elf --entry=main 2>&1 | FileCheck %s

#include <stdio.h>

volatile int zero, five = 5;

int main(void) {
#ifdef PRINTS
  printf("%d\n", five);
#endif
  return zero * (five OPERATOR five);
}
