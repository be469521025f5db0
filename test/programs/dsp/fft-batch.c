/* Batch of in-place radix-2 Q15 FFTs, halving the data at every stage. */
#include <stdint.h>
#include <stdio.h>

#define BATCH 32
#define POINTS 256

int16_t frames[BATCH][2 * POINTS]; /* interleaved real and imaginary parts */
int16_t twiddle[POINTS];           /* POINTS / 2 pairs of cos and -sin */

static void bit_reverse(int16_t *data) {
  for (int i = 0, j = 0; i < POINTS - 1; i++) {
    int bit = POINTS / 2;

    if (i < j) {
      int16_t *p = data + 2 * i, *q = data + 2 * j;
      int16_t re = p[0], im = p[1];

      *p++ = q[0];
      *p = q[1];
      *q++ = re;
      *q = im;
    }
    for (; j & bit; bit >>= 1)
      j ^= bit;
    j |= bit;
  }
}

static void butterflies(int16_t *data) {
  for (int span = 1, groups = POINTS / 2; groups > 0; span *= 2, groups /= 2) {
    int16_t *upper = data;

    for (int g = 0; g < groups; g++) {
      int16_t *lower = upper + 2 * span;
      const int16_t *pw = twiddle;

      for (int k = 0; k < span; k++) {
        int32_t tr = (lower[0] * pw[0] - lower[1] * pw[1]) >> 15;
        int32_t ti = (lower[0] * pw[1] + lower[1] * pw[0]) >> 15;
        int32_t ur = upper[0], ui = upper[1];

        *upper++ = (int16_t)((ur + tr) >> 1);
        *upper++ = (int16_t)((ui + ti) >> 1);
        *lower++ = (int16_t)((ur - tr) >> 1);
        *lower++ = (int16_t)((ui - ti) >> 1);
        pw += 2 * groups;
      }
      upper = lower;
    }
  }
}

__attribute__((noinline)) void kernel(void) {
  for (int f = 0; f < BATCH; f++) {
    bit_reverse(frames[f]);
    butterflies(frames[f]);
  }
}

static uint32_t seed = 46003u;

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
  float re = 1.0f, im = 0.0f;

  for (int i = 0; i < POINTS; i += 2) { /* rotate by -2 pi / 256 */
    float next_re = re * 0.99969882f + im * 0.02454123f;

    twiddle[i] = (int16_t)(re * 32766.0f);
    twiddle[i + 1] = (int16_t)(im * 32766.0f);
    im = im * 0.99969882f - re * 0.02454123f;
    re = next_re;
  }
  for (int f = 0; f < BATCH; f++)
    for (int i = 0; i < 2 * POINTS; i++)
      frames[f][i] = (int16_t)((int32_t)(next_random() >> 1) - 16384);
  kernel();
  for (int f = 0; f < BATCH; f++)
    for (int i = 0; i < 2 * POINTS; i++)
      hash = mix(hash, (uint32_t)frames[f][i]);
  printf("%08x\n", (unsigned)hash);
  return 0;
}
