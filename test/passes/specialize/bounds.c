// Each loop of a clone says how often its body runs for each entry. Equal
// bounds would share one node, so no two loops here have them.
// RUN: %clang -O2 -gline-tables-only -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | opt -S -passes=simplifycfg,sroa,early-cse \
// RUN:   | dspc-opt --dspc-specialize | grep dspc.bounds > %t.txt
// RUN: FileCheck %s < %t.txt && count 14 < %t.txt

void use(int);

__attribute__((noinline)) static void loops(const int *x, int n, int m) {
  // CHECK-DAG: !"dspc.bounds", i64 13, i64 13}
  for (int i = 0; i < n; i++)
    use(i);

  // CHECK-DAG: !"dspc.bounds", i64 5, i64 5}
  for (const int *p = x; p < x + n; p += 3)
    use(*p);

  int left = n + 1;
  // CHECK-DAG: !"dspc.bounds", i64 14, i64 14}
  do
    use(left);
  while (--left);

  // A break comes after the body has begun.
  // CHECK-DAG: !"dspc.bounds", i64 1, i64 13}
  for (int i = 0; i < n; i++) {
    if (x[i] == 0)
      break;
    use(i);
  }

  // The second half of a condition comes before.
  // CHECK-DAG: !"dspc.bounds", i64 0, i64 13}
  for (int i = 0; i < n && x[i]; i++)
    use(i);

  int at = 0;
  // CHECK-DAG: !"dspc.bounds", i64 15, i64 15}
  while (at < n + 2) {
    if (x[at++])
      continue;
    use(at);
  }

  // CHECK-DAG: !"dspc.bounds", i64 0, i64 15}
  // CHECK-DAG: !"dspc.bounds", i64 16, i64 16}
  for (int i = 0; i < n + 3; i++)
    for (int j = 0; j < i; j++)
      use(j);

  // The innermost loop is entered only where j < i.
  // CHECK-DAG: !"dspc.bounds", i64 1, i64 16}
  // CHECK-DAG: !"dspc.bounds", i64 0, i64 16}
  // CHECK-DAG: !"dspc.bounds", i64 17, i64 17}
  for (int i = 0; i < n + 4; i++)
    for (int j = 0; j < i; j++)
      for (int k = j; k < i; k++)
        use(k);

  // CHECK-DAG: !"dspc.bounds", i64 1, i64 18}
  // CHECK-DAG: !"dspc.bounds", i64 18, i64 18}
  for (int i = 0; i < n + 5; i++)
    for (int j = i; j < n + 5; j++)
      use(j);

  // CHECK-DAG: !"dspc.bounds", i64 0, i64 7}
  for (int i = 0; i < (m & 7); i++)
    use(i);

  // Nothing bounds these.
  for (int i = 0; i < m; i++)
    use(i);
  while (*x++)
    use(n);
}

void caller(const int *x, int m) { loops(x, 13, m); }
