/* Separable fixed-point 8x8 DCT of every block of an image. */
#include <stdint.h>
#include <stdio.h>

#define WIDTH 160
#define HEIGHT 128

uint8_t image[HEIGHT * WIDTH];
int16_t spectrum[HEIGHT * WIDTH]; /* 64 coefficients per block */
int16_t basis[64];                /* Q12 */

static void dct_block(int16_t *out, const uint8_t *corner) {
  int32_t transposed[64];
  const int16_t *pb;
  int row, u, k;

  for (row = 0; row < 8; row++) {
    pb = basis;
    for (u = 0; u < 8; u++) {
      const uint8_t *pp = corner + row * WIDTH;
      int32_t acc = 256;

      for (k = 0; k < 8; k++)
        acc += (*pp++ - 128) * *pb++;
      transposed[u * 8 + row] = acc >> 9;
    }
  }
  for (pb = basis, row = 0; row < 8; row++, pb += 8) {
    const int32_t *pt = transposed;

    for (u = 0; u < 8; u++) {
      int32_t acc = 16384;

      for (k = 0; k < 8; k++)
        acc += *pt++ * *pb++;
      pb -= 8;
      *out++ = (int16_t)(acc >> 15);
    }
  }
}

__attribute__((noinline)) void kernel(void) {
  int16_t *out = spectrum;

  for (int y = 0; y < HEIGHT; y += 8) {
    for (int x = 0; x < WIDTH; x += 8) {
      dct_block(out, image + y * WIDTH + x);
      out += 64;
    }
  }
}

/* 2048 * cos(step * pi / 16) */
static int16_t cosine(int step) {
  static const int16_t quarter[9] = {2048, 2009, 1892, 1703, 1448,
                                     1138, 784,  400,  0};

  step %= 32;
  if (step > 16)
    step = 32 - step;
  return (int16_t)(step > 8 ? -quarter[16 - step] : quarter[step]);
}

static uint32_t seed = 22084u;

static uint32_t next_random(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}

static uint32_t mix(uint32_t hash, uint32_t value) {
  hash = (hash ^ value) * 16777619u;
  return hash ^ (hash >> 15);
}

int main(void) {
  uint32_t hash = 2166136261u;

  for (int u = 0; u < 8; u++)
    for (int k = 0; k < 8; k++)
      basis[u * 8 + k] = cosine(u ? (2 * k + 1) * u : 4);
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    image[i] = (uint8_t)(next_random() >> 8);
  kernel();
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    hash = mix(hash, (uint32_t)spectrum[i]);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
