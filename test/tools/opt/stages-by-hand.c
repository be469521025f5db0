// The named pipelines take --emit=imported output through text to a program
// that prints what clang's build prints.
// RUN: dspc -O3 -fdspc-levels=sse2 --emit=imported %s -o %t.imported
// RUN: dspc-opt %t.imported --dspc-to-specialized -o %t.specialized
// RUN: dspc-opt %t.specialized --dspc-to-affine -o %t.affine
// RUN: dspc-opt %t.affine --dspc-to-scheduled=force -o %t.scheduled
// RUN: dspc-opt %t.scheduled --dspc-to-mapped -o %t.mapped
// RUN: dspc-opt %t.mapped --dspc-to-lowered -o %t.lowered
// RUN: mlir-translate --mlir-to-llvmir %t.lowered -o %t.ll
// RUN: %clang %t.ll -o %t.by-hand && %t.by-hand > %t.actual
// RUN: %clang -O3 %s -o %t.clang && %t.clang > %t.expected
// RUN: diff %t.expected %t.actual

// Each stage has done its part.
// RUN: FileCheck %s --check-prefix=IMPORTED --implicit-check-not=spec.version < %t.imported
// RUN: FileCheck %s --check-prefix=AFFINE --implicit-check-not=vector.load < %t.affine
// RUN: FileCheck %s --check-prefix=SCHEDULED < %t.scheduled
// RUN: FileCheck %s --check-prefix=LOWERED < %t.ll
//  IMPORTED: scf.for
//    AFFINE: affine.for
// SCHEDULED: vector.load
//   LOWERED: call i1 @multiply.nest.fast(

// One run of all the pipelines gives the same as one run of each.
// RUN: dspc-opt %t.imported --dspc-to-specialized --dspc-to-affine --dspc-to-scheduled=force \
// RUN:   --dspc-to-mapped --dspc-to-lowered | mlir-translate --mlir-to-llvmir -o %t.at-once.ll
// RUN: %clang %t.at-once.ll -o %t.at-once && %t.at-once | diff %t.expected -

int printf(const char *, ...);

enum { N = 37 };

void multiply(int n, float *c, float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  static float a[N * N], c[N * N];
  for (int i = 0; i < N * N; i++)
    a[i] = 1.0f / (i + 1);
  multiply(N, c, a, a);
  for (int i = 0; i < N * N; i++)
    printf("%a\n", c[i]);
}
