// The flow facts of a clone arrive in MLIR as spec.bounds.
// RUN: %same-output %s -O3 -fdspc-force
// RUN: dspc -O3 --emit=specialized %s -o - | FileCheck %s --implicit-check-not=spec.bounds
// RUN: dspc -O3 --emit=specialized -fno-specialize %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=spec.bounds
// OFF: llvm.func @print_up_to(

#include <stdio.h>

// The constant bounds two loops. The third, and the original, get no fact.
// CHECK-LABEL: llvm.func internal {{.*}}@print_up_to_13(
//       CHECK:   spec.bounds min 13 max 13
//       CHECK:   spec.bounds min 1 max 13
__attribute__((noinline)) void print_up_to(const char *text, int n) {
  for (int i = 0; i < n; i++)
    printf("%d ", i);
  for (int i = 0; i < n; i++) {
    if (text[i] == ' ')
      break;
    putchar(text[i]);
  }
  while (*text)
    putchar(*text++);
}

const char *greeting = "hello, world";

int main(void) { print_up_to(greeting, 13); }
