// A nest whose stores cannot all be seen runs only one way.
// RUN: dspc -O3 -fdspc-force -fdspc-verify -Rpass=dspc -Rpass-missed=dspc -c %s -o %t.o 2>&1 \
// RUN:   | grep 'remark:.*verified' | FileCheck %s

#include <math.h>

void split(int n, int *whole, double *part, const double *x) {
  // CHECK: :[[@LINE+1]]:3: remark: nest not verified: it calls 'remquo{{.*}}, whose stores cannot be undone
  for (int i = 0; i < n; i++)
    part[i] = remquo(x[i], 3, whole + i);
}

__attribute__((noinline)) static void put(double *to, double x) { *to = x; }

void copy(int n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:3: remark: the nest will run both ways, to be verified
  for (int i = 0; i < n; i++)
    put(y + i, x[i]);
}
