// A nest gets versions for the values that its strides and sizes may take.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 -fdspc-force -Rpass=dspc -S %s -o %t.s 2>&1 \
// RUN:   | grep 'made a version' | sort -t: -k2,2n -k5 \
// RUN:   | FileCheck %s --implicit-check-not=remark

// The cap keeps the most promising values.
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine --dspc-max-versions=1 %s -o - \
// RUN:   | FileCheck %s --check-prefix=ONE
// ONE-LABEL: func internal @likely_stride.nest(
//       ONE:   affine.store %{{.+}}[%{{[a-z0-9]+}}] : memref<?xf32, strided<[1]>>
//   ONE-NOT:   when =
//       ONE:   when = "'stride' is 1"
//  ONE-NEXT:   llvm.return

// The nest is imported once, however many versions it gets.
// RUN: dspc -O3 -march=x86-64-v3 --emit=imported %s -o - \
// RUN:   | FileCheck %s --check-prefix=ONCE --implicit-check-not='func internal @likely_stride'
// ONCE: func internal @likely_stride.nest(
// ONCE:   spec.candidate %stride in [1, -1, 2]

// Either flag leaves only the general copies.
// RUN: dspc -O3 --emit=affine --dspc-max-versions=0 %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not='when ='
// RUN: dspc -O3 --emit=affine -fdspc-disable=version-constants %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not='when ='
// OFF: func internal @likely_stride.nest(

#include "../schedule/Inputs/data.h"

// With nothing known of a stride, the likely values are tried.
KERNEL likely_stride(int n, int stride, float *a) {
  // CHECK: :[[@LINE+3]]:3: remark: {{.+}} when 'stride' is -1
  // CHECK: :[[@LINE+2]]:3: remark: {{.+}} when 'stride' is 1
  // CHECK: :[[@LINE+1]]:3: remark: {{.+}} when 'stride' is 2
  for (int i = 0; i < n; i++)
    a[i * stride] += (float)i;
}

// What a call passes is a better guess, even where too few do for a clone.
KERNEL from_call_site(int n, int step, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.+}} when 'step' is 3
  for (int i = 0; i < n; i += step)
    a[i] += 1;
}

void callers(int n, int step, float *a) {
  from_call_site(n, 3, a);
  from_call_site(n, step, a);
  from_call_site(n, step + 1, a);
}

// Both arms of a choice are candidates.
KERNEL from_select(int n, int wide, float *a) {
  int stride = wide ? 5 : 3;
  // CHECK: :[[@LINE+2]]:3: remark: {{.+}} is 3
  // CHECK: :[[@LINE+1]]:3: remark: {{.+}} is 5
  for (int i = 0; i < n; i++)
    a[i * stride] += 1;
}

int gap = 6;
void widen_gap(void) { gap = 7; }

// A global is seen to hold its initializer, and what is stored to it.
KERNEL from_global(int n, float *a) {
  // CHECK: :[[@LINE+2]]:3: remark: {{.+}} when 'gap' is 6
  // CHECK: :[[@LINE+1]]:3: remark: {{.+}} when 'gap' is 7
  for (int i = 0; i < n; i++)
    a[i * gap] += 1;
}

struct image {
  int width, channels;
};
void make_rgb(struct image *image) { image->channels = 3; }

// A store to a field of any such structure suggests a channel count.
KERNEL from_field(struct image *image, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.+}} when 'image->channels' is 3
  for (int x = 0; x < image->width; x++)
    for (int c = 0; c < image->channels; c++)
      a[x * image->channels + c] *= (float)(c + 2);
}

// A subscript is affine only once its shift is a constant.
KERNEL likely_shift(int n, int shift, float *to, float *from) {
  // CHECK: :[[@LINE+3]]:3: remark: {{.+}} when 'shift' is 1
  // CHECK: :[[@LINE+2]]:3: remark: {{.+}} when 'shift' is 2
  // CHECK: :[[@LINE+1]]:3: remark: {{.+}} when 'shift' is 4
  for (int i = 0; i < n; i++)
    to[i] += from[i >> shift];
}

// The length of a row is no stride worth guessing, so there is no remark.
KERNEL row_length(int n, int length, float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * length + j] += 1;
}

// Each version runs, and so does the general code.
__attribute__((optnone)) int main(void) {
  FOR_EACH_SIZE(n) {
    for (int value = 0; value <= 8; value++) {
      float *a = newFloats(9 * n);
      struct image image = {n, value};
      gap = value;
      likely_stride(n, value, a);
      likely_stride(n, -value, a + 8 * n);
      from_call_site(n, value + 1, a);
      from_select(n, value & 1, a);
      from_global(n, a);
      from_field(&image, a);
      likely_shift(n, value, a, a + n);
      row_length(n / 8, value, a);
      printDigest("a", a, 9 * n);
    }
  }
}
