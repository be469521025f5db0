// Markers count what the source does, whatever becomes of the code. Every bound
// here is wrong on purpose, so that the simulator tells the count that it saw.

// DEFINE: %{machine} = mcu-rv32
// DEFINE: %{flags} =
// DEFINE: %{check} = \
// DEFINE:   dspc --machine=%{machine} %{flags} -w -Rpass='dspc|inline|loop-unroll' %s -o %t.elf 2> %t.remarks && \
// DEFINE:   not dspc-sim --machine=%{machine} --check-flow-facts %t.elf > %t.out 2> %t.err && \
// DEFINE:   FileCheck %s --implicit-check-not=error: < %t.err && cmp %t.out %t.expected

// No pragma changes the results.
// RUN: %clang -O2 %s -o %t.host && %t.host > %t.expected

// REDEFINE: %{flags} = -O3
// RUN: %{check}
// RUN: FileCheck %s --check-prefix=DONE < %t.remarks
// DONE-DAG: 'digits' inlined into 'main'
// DONE-DAG: cloned 'strided(_, 3)'
// DONE-DAG: cloned 'strided(_, 4)'

// With NOPs, delay slots and compressed code; and through a whole-program link.
// REDEFINE: %{machine} = exposed-rv32e
// RUN: %{check}
// REDEFINE: %{machine} = exposed-rv64
// RUN: %{check}
// REDEFINE: %{machine} = octo-tile
// RUN: %{check}

// REDEFINE: %{machine} = exposed-rv32
// REDEFINE: %{flags} = -O0
// RUN: %{check}
// REDEFINE: %{flags} = -Oz
// RUN: %{check}
// REDEFINE: %{flags} = -O2 -fno-dspc -g
// RUN: %{check}
// REDEFINE: %{flags} = -O2 -fdspc-force -ffunction-sections
// RUN: %{check}

#include <stdio.h>

volatile int zero = 0, three = 3, seventeen = 17, large = 123456;
int values[512];

static inline int digits(int n) {
  int count = 0;
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran from 0 to 6 times
#pragma loopbound min 0 max 2
  for (; n != 0; n /= 10)
    count++;
  return count;
}

// The copies in the unrolled body and in its remainder count together.
__attribute__((noinline)) static int unrolled(int n) {
  int sum = 0;
  // CHECK-DAG: error: {{.*}}:[[@LINE+2]]: {{.*}} ran from 3 to 51 times
  // DONE-DAG: :[[@LINE+2]]:{{.*}} unrolled by
#pragma loopbound min 0 max 50
  for (int i = 0; i < n; i++)
    sum += values[i] * values[i];
  return sum;
}

// LLVM makes a version of the loop for each outcome of the test.
__attribute__((noinline)) static void unswitched(int n, int negates) {
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran from 3 to 17 times
#pragma loopbound min 4 max 17
  for (int i = 0; i < n; i++)
    if (negates)
      values[i] = -values[i];
    else
      values[i + 100] += i;
}

// Without its marker, this loop would be a call of memset.
__attribute__((noinline)) static void cleared(int n) {
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran 17 times
#pragma loopbound min 0 max 16
  for (int i = 0; i < n; i++)
    values[400 + i] = 0;
}

__attribute__((noinline)) static int strided(int n, int stride) {
  int sum = 0;
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran from 5 to 6 times
#pragma loopbound min 0 max 5
  for (int i = 0; i < n; i += stride)
    sum += values[i] / stride;
  return sum;
}

// The loop inside is free to be rewritten, and gets proven bounds.
__attribute__((noinline)) static void around(int n, int step) {
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran 3 times
#pragma loopbound min 0 max 2
  while (n-- > 0)
    for (int i = 0; i < 100; i++)
      values[200 + i] += values[i * step] * 3;
}

// An iteration counts once it starts, however it ends.
__attribute__((noinline)) static int exits(int n) {
  int i = 0;
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran from 3 to 10 times
#pragma loopbound min 0 max 9
  do {
    if (++i % 2)
      continue;
    if (i == 10)
      return -1;
    values[i]++;
  } while (i < n);
  return i;
}

// Each call has its own count, and a call that became a jump is still counted.
static int walk(int depth) {
  int sum = 1;
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} ran from 0 to 3 times
#pragma loopbound min 0 max 2
  for (int i = 0; i < depth; i++)
    sum += walk(i + zero);
  return sum;
}

static int factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

int main(void) {
  for (int i = 0; i < 512; i++)
    values[i] = i * 7 - large % 100;
  int sum = digits(zero) + digits(large);
  sum += unrolled(three) + unrolled(3 * seventeen);
  unswitched(three, zero);
  unswitched(seventeen, three);
  cleared(seventeen);
  sum += strided(seventeen, 3) + strided(seventeen, 4);
  around(three, zero + 1);
  sum += exits(three) + exits(seventeen) + walk(three);
#pragma marker call
  sum += factorial(three + 4);
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} 7 is more than 6
#pragma flowrestriction 1 * factorial <= 6 * call

  // A marker on a loop counts the tests of its condition.
#pragma marker test
  for (int i = 0; i < 512; i++)
    sum += values[i] ^ i;
  // CHECK-DAG: error: {{.*}}:[[@LINE+1]]: {{.*}} 513 is more than 512
#pragma flowrestriction 1 * test <= 512 * call
  printf("%d\n", sum);
}
