// However a loop is written, it comes out with one counter and subscripts.
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// A start and a step move into the subscript.
// CHECK-LABEL: func internal @every_third.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to 33 {
//       CHECK:     affine.store %{{.+}}, %a{{.*}}[%[[I]] * 3 + 2]
void every_third(float *a) {
  for (int i = 2; i <= 100; i += 3)
    a[i] = 1;
}

// A while loop is counted like a for loop.
// CHECK-LABEL: func internal @while_loop.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to %n{{[_0-9]*}} {
//       CHECK:     affine.store %{{.+}}, %a{{.*}}[%[[I]]]
void while_loop(int n, float *a) {
  int i = 0;
  while (i < n)
    a[i++] = 1;
}

// A do loop runs once whatever its bound, so the guard needs a positive one.
// CHECK-LABEL: func internal @do_loop.nest
//       CHECK:   spec.require
//       CHECK:   affine.for %[[I:.+]] = 0 to %n{{[_0-9]*}} {
//       CHECK:     affine.store %{{.+}}, %a{{.*}}[%[[I]]]
void do_loop(int n, float *a) {
  int i = 0;
  do
    a[i] = 1;
  while (++i < n);
}

// A count-down counts up, and its subscript goes down.
// CHECK-LABEL: func internal @count_down.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to 100 {
//       CHECK:     affine.store %{{.+}}, %a{{.*}}[-%[[I]] + 99]
void count_down(float *a) {
  for (unsigned i = 100; i-- > 0;)
    a[i] = 1;
}

int A[16], B[16], C[16], D[16];

// Four pointer walks are D[i] = C[i] + A[i] * B[15 - i].
// CHECK-LABEL: func internal @pointer_walks.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to 16 {
//  CHECK-NEXT:     %[[C:.+]] = affine.load %C{{.*}}[%[[I]]]
//  CHECK-NEXT:     %[[A:.+]] = affine.load %A{{.*}}[%[[I]]]
//  CHECK-NEXT:     %[[B:.+]] = affine.load %B{{.*}}[-%[[I]] + 15]
//  CHECK-NEXT:     %[[PRODUCT:.+]] = arith.muli %[[A]], %[[B]]
//  CHECK-NEXT:     %[[SUM:.+]] = arith.addi %[[C]], %[[PRODUCT]]
//  CHECK-NEXT:     affine.store %[[SUM]], %D{{.*}}[%[[I]]]
void pointer_walks(void) {
  int *p_a = A, *p_b = &B[15], *p_c = C, *p_d = D;
  for (int i = 0; i < 16; i++)
    *p_d++ = *p_c++ + *p_a++ * *p_b--;
}

// A pointer can be the only counter.
// CHECK-LABEL: func internal @walk_to_end.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to 50 {
//       CHECK:     affine.store %{{.+}}[%[[I]]]
void walk_to_end(float *a) {
  for (float *p = a; p != a + 50; p++)
    *p = 1;
}

// A walk that the inner loop hands on to the outer one crosses rows.
// CHECK-LABEL: func internal @walk_across_rows.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to 10 {
//  CHECK-NEXT:     affine.for %[[J:.+]] = 0 to 20 {
//  CHECK-NEXT:       affine.store %{{.+}}[%[[I]], %[[J]]] : memref<?x?xf32, strided<[20, 1]>>
void walk_across_rows(float *p) {
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < 20; j++)
      *p++ = 1;
}

// A value that is used after the loop leaves through the version.
// CHECK-LABEL: func internal @sum_is_used_after.nest
//       CHECK:   %[[RESULT:.+]] = spec.version -> f32
//       CHECK:     %[[SUM:.+]] = affine.for {{.+}} iter_args
//       CHECK:     spec.yield %[[SUM]]
//       CHECK:   llvm.store %[[RESULT]]
float sum_is_used_after(int n, float *a) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

static float *at(float *grid, int row, int column) {
  return &grid[row * 64 + column];
}
static void negate(float *element) { *element = -*element; }

// Helpers hide neither subscripts nor stores.
// CHECK-LABEL: func internal @through_helpers.nest
//       CHECK:   affine.for %[[I:.+]] = 0 to 8 {
//  CHECK-NEXT:     affine.for %[[J:.+]] = 0 to 64 {
//  CHECK-NEXT:       affine.load %grid{{.*}}[%[[I]], %[[J]]]
//  CHECK-NEXT:       arith.negf
//  CHECK-NEXT:       affine.store %{{.+}}, %grid{{.*}}[%[[I]], %[[J]]]
void through_helpers(float *grid) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 64; j++)
      negate(at(grid, i, j));
}
