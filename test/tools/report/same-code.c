// Asking for the report changes neither the code nor the remarks, of which
// Polly prints its own in no fixed order.
// DEFINE: %{flags} =
// DEFINE: %{compile} = dspc -c %s -Rpass=.* -Rpass-missed=.* %{flags}
// DEFINE: %{compare} = %{compile} -o %t.plain.o 2> %t.plain.txt && \
// DEFINE:   %{compile} -o %t.o --scop-report=%t.json 2> %t.txt && \
// DEFINE:   sort -o %t.txt %t.txt && sort -o %t.plain.txt %t.plain.txt && \
// DEFINE:   cmp %t.o %t.plain.o && diff %t.txt %t.plain.txt && grep multiply %t.json

// REDEFINE: %{flags} = -O3
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -g
// RUN: %{compare}

// Polly finds `fill` unprofitable and cannot hoist its bound, unless the
// report's options stay set.
// REDEFINE: %{flags} = -O2 -fno-dspc -mllvm -polly
// RUN: %{compare}

// At these levels only the report needs source locations.
// RUN: dspc -c %s -o %t.o --scop-report=%t.json && %clang -c %s -o %t.plain.o
// RUN: cmp %t.o %t.plain.o
// RUN: dspc -O1 -c %s -o %t.o --scop-report=%t.json && %clang -O1 -c %s -o %t.plain.o
// RUN: cmp %t.o %t.plain.o

__attribute__((noinline)) void multiply(int n, float c[n][n], float a[n][n],
                                        float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void square(float c[200][200], float a[200][200]) { multiply(200, c, a, a); }

void fill(float *x, const int *count) {
  for (int i = 0; i < *count; i++)
    x[i] = 1;
}
