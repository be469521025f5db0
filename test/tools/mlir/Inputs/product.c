// The product in C, and a caller for it or for one in MLIR.
#include <stdint.h>
#include <stdio.h>

#define MATRIX(m)                                                              \
  float *m##Allocated, float *m, intptr_t m##Offset, intptr_t m##Rows,         \
      intptr_t m##Columns, intptr_t m##Stride, intptr_t m##Unit
#define PASS(data, rows, columns) data, data, 0, rows, columns, columns, 1

void product(MATRIX(a), MATRIX(b), MATRIX(c));

#ifdef IN_C
void product(MATRIX(a), MATRIX(b), MATRIX(c)) {
  for (intptr_t i = 0; i < aRows; i++)
    for (intptr_t j = 0; j < bColumns; j++)
      for (intptr_t k = 0; k < aColumns; k++)
        c[i * cStride + j] += a[i * aStride + k] * b[k * bStride + j];
}
#endif

enum { Rows = 70, Columns = 53, Depth = 61 };
static float a[Rows * Depth], b[Depth * Columns], c[Rows * Columns];

static void show(const float *data, int count) {
  uint32_t digest = 0;
  for (int i = 0; i < count; i++) {
    union {
      float number;
      uint32_t bits;
    } value = {data[i]};
    digest = digest * 31 + value.bits;
  }
  printf("%08x\n", (unsigned)digest);
}

int main(void) {
  for (int i = 0; i < Rows * Depth; i++)
    a[i] = 1.0F / (float)(i + 3);
  for (int i = 0; i < Depth * Columns; i++)
    b[i] = 1.0F / (float)(i + 7);
  product(PASS(a, Rows, Depth), PASS(b, Depth, Columns),
          PASS(c, Rows, Columns));
  show(c, Rows * Columns);
  product(PASS(a, 0, Depth), PASS(b, Depth, Columns), PASS(c, 0, Columns));
  // The result overlaps an operand, so the guard must fail.
  product(PASS(a, 40, 40), PASS(b, 40, 40), PASS(b + 3, 40, 40));
  show(b, Depth * Columns);
}
