// REQUIRES: sse2
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang-22 -O2 %s -o plain && ./plain 5 3 > expected
// RUN: dspc -O2 -fdspc-profile-generate -c %s -o train.o
// RUN: clang-22 train.o -o train && ./train 5 3 | diff - expected

// RUN: dspc --print-profile > printed
// RUN: FileCheck %s < printed
// RUN: FileCheck %s --check-prefix=SHARED < printed
// The loop that calls the others is the hottest.
// CHECK: {{^}}{{.*}}record-and-use.c:{{[0-9]+}}:3: in main: {{.*}} ms, 1 call
// CHECK-NEXT: left to clang: it calls 'overlapping'
// CHECK-NEXT: iterations of loop 'round': 400
// CHECK: in decimate: {{.*}} ms, 400 calls
// CHECK: failed in 100 calls: the test that there is enough work
// CHECK: iterations of loop 'k': 5
// CHECK-NEXT: 'n' is 4000 in 75%, 3 in 25% of the calls
// CHECK-NEXT: 'filter->taps' is 5 in 100% of the calls
// CHECK-NEXT: 'filter->step' is 3 in 100% of the calls
// CHECK: 1 nest has not run
// SHARED: in overlapping: {{.*}} ms, 400 calls
// SHARED-NEXT: optimized; no call has passed its guard
// SHARED-NEXT: failed in 400 calls: the test that 'x' and 'y' do not overlap

// Runs add up, and the environment can name the file.
// RUN: ./train 5 3 > /dev/null
// RUN: dspc --print-profile=dspc.profile | FileCheck %s --check-prefix=TWICE
// RUN: env DSPC_PROFILE=other ./train 7 1 > /dev/null
// RUN: dspc --print-profile=other | FileCheck %s --check-prefix=OTHER
// TWICE: in decimate: {{.*}} ms, 800 calls
// OTHER: 'filter->taps' is 7 in 100%

// RUN: dspc -O2 -fdspc-profile-use -Werror -Rpass=dspc -Rpass-missed=dspc %s -o used 2>&1 \
// RUN:   | FileCheck %s --check-prefix=USED
// USED: remark: made a version of this nest for when 'filter->taps' is 5 and 'filter->step' is 3
// USED: remark: loop left to clang: the profile shows that it is cold
// USED: remark: loop left to clang: the profile shows that its guard always fails
// RUN: ./used 5 3 | diff - expected
// RUN: ./plain 16 2 > expected && ./used 16 2 | diff - expected

// RUN: dspc -O2 -fdspc-profile-use --emit=affine %s -o - | FileCheck %s --check-prefix=TRIPS
// TRIPS: spec.trips = 4000
// RUN: dspc -O2 -fdspc-profile-use -M %s | FileCheck %s --check-prefix=DEPENDS
// DEPENDS: dspc.profile

// A function may move, but not change.
// RUN: sed '1i // Moved.' %s > record-and-use.c
// RUN: dspc -O2 -fdspc-profile-use -Werror -Rpass=dspc -Rpass-missed=dspc -c record-and-use.c 2>&1 \
// RUN:   | FileCheck %s --check-prefix=USED
// RUN: dspc -O2 -fdspc-profile-use -DSTART=1 -c %s 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: warning: {{.*}}record-and-use.c:{{[0-9]+}}: 'decimate' has changed since the profile 'dspc.profile' was recorded
// STALE-NOT: warning:
// RUN: dspc -O2 -fdspc-profile-use -DSTART=1 -Werror -c record-and-use.c

// RUN: head -c 300 other > damaged && cat dspc.profile >> damaged
// RUN: head -c 100000 /dev/zero | tr '\0' '[' >> damaged
// RUN: dspc -O2 -fdspc-profile-use=damaged %s -o used 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: warning: damaged:2: this line of the profile is damaged, {{.*}}; it and 1 more are ignored
// RUN: ./used 16 2 | diff - expected
// RUN: not dspc -O2 -fdspc-profile-use=missing -c %s 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not dspc --print-profile=missing 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: cannot read the profile 'missing': No such file

// Times are edited here, so that no load on the machine can change the verdict.
// RUN: sed -E 's/"forms":.*,"failures"/"forms":[[50,1000,9],[50,2000,9]],"failures"/' other > slow
// RUN: dspc -O2 -fdspc-profile-use=slow -Rpass-missed=dspc -c %s 2>&1 | FileCheck %s --check-prefix=SLOW
// SLOW: remark: loop left to clang: the profile shows that its optimized form is slower

// Clang's own profile is the same from both compilers, and fits.
// RUN: clang-22 -O2 -fprofile-generate -c %s -o clang.o
// RUN: dspc -O2 -fprofile-generate -c %s -o dspc.o && cmp clang.o dspc.o
// RUN: clang-22 -fprofile-generate clang.o -o train
// RUN: env LLVM_PROFILE_FILE=raw ./train 16 2 > /dev/null && llvm-profdata-22 merge raw -o counts
// RUN: dspc -O2 -fprofile-use=counts -Werror -Rpass=dspc -Rpass-missed=dspc %s -o used 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CLANG
// CLANG: remark: loop left to clang: the profile shows that it is cold
// CLANG: remark: vectorized loop 'i'
// RUN: ./used 16 2 | diff - expected
// RUN: dspc -O2 -fprofile-use=counts -fdspc-profile-use -Werror -Rpass=dspc -Rpass-missed=dspc -c %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=USED

#include <stdio.h>
#include <stdlib.h>

#ifndef START
#define START 0
#endif

typedef struct {
  int taps, step;
  const float *h;
} Filter;

__attribute__((noinline)) void decimate(float *y, const float *x,
                                        const Filter *filter, int n) {
  for (int i = 0; i < n; i++) {
    float sum = START;
    for (int k = 0; k < filter->taps; k++)
      sum += filter->h[k] * x[i * filter->step + k];
    y[i] = sum;
  }
}

__attribute__((noinline)) void unused(float *y, const float *x, int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[i * m + j] += x[i * m + j];
}

__attribute__((noinline, weak)) void
overlapping(float *y, const float *x, const float *h, int n, int taps) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += h[k] * x[i + k];
    y[i] = sum;
  }
}

static float x[1 << 14] = {1, 2, 3, 4}, y[1 << 14];
static const float h[32] = {0.25F, 0.5F, 0.125F, 0.125F};

int main(int argc, char **argv) {
  Filter filter = {(int)strtol(argv[1], NULL, 10),
                   (int)strtol(argv[2], NULL, 10), h};
  for (int round = 0; round < 400; round++) {
    overlapping(x + argc, x, h, 300 + argc, 13 + argc);
    decimate(y, x, &filter, round % 4 ? 4000 : 3);
  }
  printf("%a %a\n", y[1], y[70]);
}
