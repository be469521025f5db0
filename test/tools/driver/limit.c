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

// The link counts the loops that it maps, and each step on the way to them.
// DEFINE: %{link} = dspc -O3 --machine=quad-dsp -fno-specialize -Rpass=dspc %s -o %t
// RUN: %{link} --dspc-limit=0 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=remark:
// NONE: transformation 1 is left out: the simplifying of {{.+}} at {{.*}}limit.c:
// RUN: %{link} --dspc-limit=1000 2>&1 | FileCheck %s --check-prefix=MAPPED
// MAPPED-DAG: is made: the restating of the loops of first at {{.*}}limit.c:
// MAPPED-DAG: is made: the mapping of the loop at {{.*}}limit.c:
// MAPPED-DAG: is made: the unrolling of the loop at {{.*}}limit.c:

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
