// Tests of indices that end the program are made once, in the guard.
// RUN: %same-output %s -O2 -fdspc-force
// RUN: %same-output %s -O2 -fdspc-force -DODD
// RUN: dspc -O2 -fdspc-force -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: dspc -O2 -fdspc-force -fdspc-disable=assume-checks -Rpass-missed=dspc -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int length;
  const float *cells;
} List;

static float y[300];

static float at(const List *list, int i) {
  if (i < 0 || i >= list->length) {
    printf("no element %d, after %a\n", i, y[100]);
    exit(0);
  }
  return list->cells[i];
}

static float positive(float value) {
  if (value < 0)
    abort();
  return value;
}

__attribute__((noinline, weak)) void filter(const List *x, int n, int taps) {
  // CHECK: :[[@LINE+2]]:3: remark: vectorized loop 'i'
  // OFF: :[[@LINE+1]]:3: remark: loop left to clang: it calls 'printf'
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += at(x, i + k);
    y[i] = sum;
  }
}

// No guard can foresee a test of the data.
void roots(const float *x, int n, int taps) {
  // CHECK: :[[@LINE+1]]:3: remark: loop left to clang: it calls 'abort'
  for (int i = 0; i < n; i++)
    for (int k = 0; k < taps; k++)
      y[i] += positive(x[i + k]);
}

// Only the check ends this loop, if its counter steps over the bound.
__attribute__((noinline, weak)) void evens(const List *x, int n, size_t end) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (size_t k = 0; k != end; k += 2)
      sum += at(x, i + (int)k);
    y[i] = sum;
  }
}

int main(void) {
  float cells[300];
  for (int i = 0; i < 300; i++)
    cells[i] = (float)i / 7;
  List list = {300, cells};
  filter(&list, 281, 20);
  printf("%a\n", y[280]);
#ifdef ODD
  evens(&list, 200, 21);
#endif
  filter(&list, 281, 21);
}
