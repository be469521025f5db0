// Fields are arrays of their own, and the guard loads sizes and base pointers.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O3 -march=x86-64-v3 --emit=affine %s -o - \
// RUN:   | dspc-opt --mlir-use-nameloc-as-prefix | FileCheck %s

// Switched off, no size is taken to survive a store that might change it.
// RUN: dspc -O3 --emit=affine -fdspc-disable=hoist-loads %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF
//     OFF: func internal @size_in_global.nest(
// OFF-NOT: func internal @bytes_in_structure.nest(

#include "../schedule/Inputs/data.h"

struct particle {
  float position;
  short age;
  unsigned char kind;
};

// Different fields never meet, so they need no test.
// CHECK-LABEL: func internal @fields.nest(
//   CHECK-NOT:   spec.disjoint
//       CHECK:   affine.load %{{.+}} : memref<{{.+}}xi8
//       CHECK:   affine.store %{{.+}} : memref<?xf32
//       CHECK:   affine.store %{{.+}} : memref<?xi16
KERNEL fields(int n, struct particle *p) {
  for (int i = 0; i < n; i++) {
    p[i].position += p[i].kind;
    p[i].age ^= (short)i;
  }
}

union word {
  unsigned whole;
  unsigned char bytes[4];
};

// Members of a union do meet, so they get no views of their own.
// CHECK-LABEL: func internal @members.nest(
//   CHECK-NOT:   affine.store
//       CHECK:   spec.may_access writes
//   CHECK-NOT:   affine.store
KERNEL members(int n, union word *w) {
  for (int i = 0; i < n; i++) {
    w[i].whole += 0x1234;
    w[i + 1].bytes[1] ^= w[i].bytes[0];
  }
}

int size;
float *samples;

// A store of a float changes neither global.
// CHECK-LABEL: func internal @size_in_global.nest(
//   CHECK-NOT:   spec.disjoint
//       CHECK:   affine.for %i
//  CHECK-NEXT:     affine.load %{{.+}}[%i] : memref<?xf32
KERNEL size_in_global(void) {
  for (int i = 0; i < size; i++)
    samples[i] *= 0.5f;
}

struct image {
  int width, height;
  unsigned char *pixels;
};

// A store of a byte might change any field, which the guard rules out.
// CHECK-LABEL: func internal @bytes_in_structure.nest(
//       CHECK:   spec.disjoint
//       CHECK:   affine.for %y
//       CHECK:     affine.for %x
//   CHECK-NOT:       llvm.load
//       CHECK:       affine.store %{{.+}}[%y, %x] : memref<?x?xi8
KERNEL bytes_in_structure(struct image *image) {
  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      image->pixels[y * image->width + x] >>= 1;
}

__attribute__((optnone)) int main(void) {
  size_in_global();
  FOR_EACH_SIZE(n) {
    void *a = newFloats(2 * n);
    size = n, samples = a;
    size_in_global();
    fields(n, a);
    members(n, a);
    bytes_in_structure(&(struct image){n, 3, a});
    bytes_in_structure(&(struct image){0, n, NULL});
    printDigest("a", a, 2 * n);
  }
  // The first store halves the width.
  struct image self = {8, 1, (unsigned char *)&self};
  bytes_in_structure(&self);
  printf("%d by %d\n", self.width, self.height);
}
