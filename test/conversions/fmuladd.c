// A contracted product stays one operation from the source to LLVM's vectors,
// with or without an instruction for it.
// DEFINE: %{emit} = dspc -O3 -fdspc-force %s -o -
// DEFINE: %{one-op} = FileCheck %s --implicit-check-not=mulf --implicit-check-not='llvm.fmul %' --implicit-check-not='intr.fma('
// RUN: %{emit} -march=x86-64 --emit=affine | %{one-op} --check-prefix=SCALAR
// RUN: %{emit} -march=x86-64 --emit=lowered | %{one-op} --check-prefix=VECTOR
// RUN: %{emit} -march=x86-64-v3 --emit=lowered | %{one-op} --check-prefix=VECTOR
// SCALAR: affine.for
// SCALAR:   llvm.intr.fmuladd({{.+}}) : (f32, f32, f32)
// SCALAR: } original {
// VECTOR: llvm.func internal @filter.nest.fast
// VECTOR:   llvm.intr.fmuladd({{.+}}) : (vector<

// Where the flags forbid contraction, none appears.
// RUN: %{emit} -march=x86-64-v3 --emit=lowered -ffp-contract=off \
// RUN:   | FileCheck %s --check-prefix=APART --implicit-check-not=intr.fm --implicit-check-not='fastmath<'
// APART: llvm.fmul {{.+}} : vector<
// APART: llvm.fadd {{.+}} : vector<

void filter(int n, float *y, float *x, float *taps) {
  for (int i = 0; i < n; i++) {
    float dot = 0;
    for (int k = 0; k < 32; k++)
      dot += taps[k] * x[i + k];
    y[i] = dot;
  }
}
