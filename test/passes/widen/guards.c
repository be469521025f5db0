// Each kind of guard is driven both ways. A second build counts the calls that
// specialized code has served, which shows when the original ran instead.
// RUN: %same-output --each-width %s -O3 -fdspc-force
// RUN: dspc -O2 -fdspc-levels=sse2 -fdspc-force --emit=lowered %s -o %t.mlir
// RUN: mlir-translate --mlir-to-llvmir %t.mlir | %python %S/Inputs/count_served.py > %t.ll
// RUN: %clang -w %t.ll -lm -o %t && %t 2>&1 > /dev/null | FileCheck %s

#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void

typedef float loose_float __attribute__((aligned(1)));

int served;
static float f[4096], g[4096];
static float *volatile a = f, *volatile b = g;
static volatile int ten = 10;

__attribute__((optnone)) static void report(const char *name) {
  fprintf(stderr, "%s: %s\n", name,
          served >= 1000 ? "version"
          : served       ? "fast"
                         : "original");
  double sum = 0;
  for (int i = 0; i < 4096; i++) {
    sum += (f[i] + 2 * g[i]) * (i % 13 + 1);
    f[i] = (float)(i % 17), g[i] = (float)(i % 5);
  }
  printf("%s %a\n", name, sum);
  served = 0;
}
#define TRY(name, call) ((call), report(name))

KERNEL add(int n, float *to, float *from) {
  for (int i = 0; i < n; i++)
    to[i] += from[i];
}

KERNEL rows(int n, int length, float *m) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      m[i * length + j] = m[i * length + j] * 0.5f + (float)i;
}

struct buffer {
  int count;
  unsigned char *bytes;
};

KERNEL clear(struct buffer *buffer) {
  for (int i = 0; i < buffer->count; i++)
    buffer->bytes[i] = i == 0 ? 2 : 0;
}

KERNEL wrap(unsigned start, int n, float *to) {
  for (int i = 0; i < n; i++)
    to[(start + i) >> 28] += 1;
}

KERNEL narrow(int n, float *to) {
  for (uint8_t i = 0; i < n; i += 7)
    to[i] += 1;
}

KERNEL table(int n, float **to, float **from) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      to[y][x] = to[y][x] * 0.5f + from[y][x + 1];
}

KERNEL ring(int length, int at, float *to, float *from) {
  for (int i = 0; i < length; i++) {
    to[i] = from[at];
    if (++at >= length)
      at = 0;
  }
}

KERNEL shifted(int n, int shift, float *to, float *from) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < i >> shift; k++)
      to[i] += from[k];
}

KERNEL pitched(int n, int pitch, char *image) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      ((loose_float *)(image + y * pitch))[x] = (float)(x - y);
}

KERNEL look_up(int n, float *to, float *table, uint8_t *keys) {
  for (int i = 0; i < n; i++)
    to[i] = table[keys[i]];
}

__attribute__((optnone)) int main(void) {
  report("start");
  // CHECK: apart: fast
  TRY("apart", add(ten, a, a + 10));
  // CHECK-NEXT: overlapping: original
  TRY("overlapping", add(ten, a + 9, a));
  // CHECK-NEXT: empty: original
  TRY("empty", add(ten - 10, a, b));

  // CHECK-NEXT: long rows: fast
  TRY("long rows", rows(ten, ten, a));
  // CHECK-NEXT: short rows: original
  TRY("short rows", rows(ten, ten - 1, a));

  struct buffer other = {ten, (unsigned char *)b};
  // CHECK-NEXT: bound kept: fast
  TRY("bound kept", clear(&other));
  // The first store cuts the count to 2.
  other.bytes = (unsigned char *)&other.count;
  // CHECK-NEXT: bound overwritten: original
  TRY("bound overwritten", clear(&other));
  printf("%d\n", other.count);

  // CHECK-NEXT: in range: fast
  TRY("in range", wrap(ten, ten, a));
  // CHECK-NEXT: wrapped: original
  TRY("wrapped", wrap(2 - ten, ten, a));

  // CHECK-NEXT: fits a byte: fast
  TRY("fits a byte", narrow(24 * ten, a));
  // CHECK-NEXT: past a byte: original
  TRY("past a byte", narrow(25 * ten + 4, a));

  float *rising[10], *falling[10], *mixed[10], *twice[10];
  for (int y = 0; y < 10; y++) {
    rising[y] = twice[y] = a + 40 * y;
    falling[y] = a + 40 * (9 - y) + 20;
    mixed[y] = a + 40 * (y * 3 % 10) + 20;
  }
  // CHECK-NEXT: interleaved rows: fast
  TRY("interleaved rows", table(ten, rising, falling));
  // CHECK-NEXT: shuffled rows: fast
  TRY("shuffled rows", table(ten, mixed, rising));
  falling[0] -= 12;
  // CHECK-NEXT: touching rows: original
  TRY("touching rows", table(ten, rising, falling));
  twice[7] = twice[2] + 9;
  // CHECK-NEXT: repeated row: original
  TRY("repeated row", table(ten, twice, mixed));

  // CHECK-NEXT: inside the ring: fast
  TRY("inside the ring", ring(ten, ten - 3, a, b));
  // CHECK-NEXT: outside the ring: original
  TRY("outside the ring", ring(ten, ten + 3, a, b));

  // CHECK-NEXT: likely shift: version
  TRY("likely shift", shifted(4 * ten, ten - 8, a, b));
  // CHECK-NEXT: other shift: original
  TRY("other shift", shifted(4 * ten, ten - 7, a, b));

  // CHECK-NEXT: whole pitch: fast
  TRY("whole pitch", pitched(ten, 8 * ten, (char *)a));
  // CHECK-NEXT: odd pitch: original
  TRY("odd pitch", pitched(ten, 8 * ten + 2, (char *)a));

  uint8_t keys[10] = {9, 200, 1, 0, 3, 2, 255, 5, 4, 7};
  // CHECK-NEXT: table apart: fast
  TRY("table apart", look_up(ten, a + 256, a, keys));
  // CHECK-NEXT: table overwritten: original
  TRY("table overwritten", look_up(ten, a + 1, a, keys));
}
