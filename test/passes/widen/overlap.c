// The guard compares arrays only where C allows them to overlap.
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=spec.disjoint

// The written array is compared with each other one; a and b are only read.
// The loop as it was is the fallback.
// CHECK-LABEL: func internal @plain_pointers.nest
//       CHECK:   %[[FROM_A:.+]] = spec.disjoint %a{{.*}}, %sum
//  CHECK-NEXT:   spec.require %[[FROM_A]], "'a' and 'sum' do not overlap"
//       CHECK:   %[[FROM_B:.+]] = spec.disjoint %b{{.*}}, %sum
//  CHECK-NEXT:   spec.require %[[FROM_B]], "'b' and 'sum' do not overlap"
//       CHECK:   affine.for
//       CHECK: } original {
//  CHECK-NEXT:   scf.for
void plain_pointers(int n, float *sum, float *a, float *b) {
  for (int i = 0; i < n; i++)
    sum[i] = a[i] + b[i];
}

// One restrict, on the written array, is promise enough.
// CHECK-LABEL: func internal @restricted.nest
//       CHECK:   affine.store
void restricted(int n, float *restrict sum, float *a, float *b) {
  for (int i = 0; i < n; i++)
    sum[i] = a[i] + b[i];
}

float input[100], output[100];

// Two globals are two objects.
// CHECK-LABEL: func internal @globals.nest
//       CHECK:   affine.store
void globals(int n) {
  for (int i = 0; i < n; i++)
    output[i] = -input[i];
}

// A pointer may point into a global.
// CHECK-LABEL: func internal @pointer_and_global.nest
//       CHECK:   spec.disjoint %input{{.*}}, %to
void pointer_and_global(int n, float *to) {
  for (int i = 0; i < n; i++)
    to[i] = -input[i];
}

// Within one array, overlap is a matter of dependences.
// CHECK-LABEL: func internal @one_array.nest
//       CHECK:   affine.load %[[A:[a-z_0-9]+]][%i + 1]
//       CHECK:   affine.store %{{.+}}, %[[A]][%i]
void one_array(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] = -a[i + 1];
}
