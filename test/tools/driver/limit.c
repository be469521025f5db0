// --dspc-limit numbers the transformations, and makes only the first ones.
// DEFINE: %{compile} = dspc -O3 -march=x86-64-v3 -S %s -o %t.s
// RUN: %{compile} --dspc-limit=2 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=CODE --implicit-check-not=second.nest < %t.s

// CHECK:      transformation 1 is made: the clone scale(_, _, 3) at {{.*}}limit.c:
// CHECK-NEXT: transformation 2 is made: the nest at {{.*}}limit.c:
// CHECK-NEXT: transformation 3 is left out: the nest at {{.*}}limit.c:
// CHECK-NOT:  transformation
// CODE: first.nest.fast:

// With none, the code is clang's.
// RUN: %{compile} --dspc-limit=0 2> /dev/null
// RUN: dspc -O3 -march=x86-64-v3 -fno-dspc -S %s -o - | diff - %t.s

// The link counts the loops that it maps.
// RUN: dspc -O3 --machine=quad-dsp -fno-specialize --dspc-limit=0 -Rpass=dspc %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MAPPED --implicit-check-not='shared the loop'
// MAPPED: transformation 1 is left out: the mapping of the loop at {{.*}}limit.c:

__attribute__((noinline)) static void scale(float *a, int n, int step) {
  for (int i = 0; i < n; i++)
    a[i * step] *= 2;
}

#define SUM_COLUMNS(name)                                                      \
  __attribute__((noinline)) void name(int n, float *sums, float a[n][n]) {     \
    for (int j = 0; j < n; j++)                                                \
      for (int i = 0; i < n; i++)                                              \
        sums[j] += a[i][j];                                                    \
  }
SUM_COLUMNS(first)
SUM_COLUMNS(second)

float sums[300], a[300][300];

int main(int argc, char **argv) {
  scale(sums, argc, 3);
  first(299 + argc, sums, a);
  second(299 + argc, sums, a);
}
