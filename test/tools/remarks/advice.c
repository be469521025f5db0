// A remark names all that stops a loop, and following its advice changes the
// verdict.
// DEFINE: %{dspc} = dspc -O3 -march=x86-64-v3 -Rpass=dspc -Rpass-missed=dspc -fno-caret-diagnostics -c %s -o %t.o
// RUN: %{dspc} -DRESTRICT= 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: %{dspc} -DRESTRICT=restrict 2>&1 | FileCheck %s --check-prefix=RESTRICT
// RUN: %{dspc} -DRESTRICT= -fno-math-errno 2>&1 | FileCheck %s --check-prefix=ERRNO
// RUN: %{dspc} -DRESTRICT= -fcx-limited-range 2>&1 | FileCheck %s --check-prefix=COMPLEX
// RUN: %{dspc} -DRESTRICT= -ffast-math -Rpass=loop-vectorize 2>&1 | FileCheck %s --check-prefix=FAST

#include <math.h>

void scatter(int n, int m, const float *RESTRICT h, const float *RESTRICT x,
             float *RESTRICT bins) {
  // BEFORE: :[[@LINE+2]]:3: remark: loop left to clang: loop 'i' must keep its order, since 'bins[{{.*}}]' may touch 'h[k]'; declare the pointers restrict
  // RESTRICT: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += h[k] * x[i + k];
    bins[(int)sum] += 1;
  }
}

// The logarithm is the same for all lanes, but the root has another error.
void roots(int n, int m, const float *x, float *y) {
  // BEFORE: :[[@LINE+2]]:3: remark: loop left to clang: loop 'i' must keep its order, since '{{.*}}' may set errno; pass -fno-math-errno
  // ERRNO: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += sqrtf(x[i + k] + logf(x[k]));
    y[i] = sum;
  }
}

void mix(int n, int m, const _Complex float *h, const _Complex float *x,
         _Complex float *y) {
  // BEFORE: :[[@LINE+2]]:3: remark: loop left to clang: it multiplies or divides complex numbers{{.*}} pass -fcx-limited-range
  // COMPLEX: :[[@LINE+1]]:3: remark: vectorized loop 'i'
  for (int i = 0; i < n; i++) {
    _Complex float sum = 0;
    for (int k = 0; k < m; k++)
      sum += x[i + k] / h[k];
    y[i] = sum;
  }
}

// The outer loop has two things against it. The inner sum is not one of them.
float feedback(int n, int m, float *y) {
  float peak = 0;
  // BEFORE: :[[@LINE+2]]:3: remark: loop left to clang: loop 'i' must keep its order, since each iteration hands a value to the next. Also, its iterations depend on each other through 'y[i - k]'
  // BEFORE-NOT: :[[@LINE+3]]:5: remark
  for (int i = m; i < n; i++) {
    float sum = 0;
    for (int k = 1; k <= m; k++)
      sum += y[i - k];
    y[i] = sum;
    peak = peak / 2 + sum;
  }
  return peak;
}

void report(void);
void two_obstacles(int n, volatile int *port, float *y) {
  // BEFORE: :[[@LINE+1]]:3: remark: loop left to clang: it accesses '*port', which is volatile{{.*}}. Also, it calls 'report'
  for (int i = 0; i < n; i++) {
    y[i] = (float)*port;
    report();
  }
}

struct Signal {
  const float *x;
  int n;
};
float energy(const struct Signal *s) {
  float sum = 0;
  // BEFORE: :[[@LINE+2]]:3: remark: loop left to clang: loop 'i' must keep its order, since it adds floats one after the other; -ffast-math
  // FAST: :[[@LINE+1]]:3: remark: vectorized loop (
  for (int i = 0; i < s->n; i++)
    sum += s->x[i] * s->x[i];
  return sum;
}
