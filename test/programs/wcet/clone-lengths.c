/* One block-scaling correlator serves two short headers of 13 and 14 samples and a payload of 120. */
#include <stdint.h>
#include <stdio.h>

int16_t preamble[13], header[14], payload[120];
int32_t scores[13 + 14 + 120];

__attribute__((noinline)) void correlate(int32_t *out, const int16_t *x,
                                         int length) {
  int32_t peak = 0;
  int shift = 0;

  _Pragma("loopbound min 13 max 120")
  for (int i = 0; i < length; i++) {
    int32_t magnitude = x[i] < 0 ? -x[i] : x[i];

    if (magnitude > peak)
      peak = magnitude;
  }
  if (peak > 2047)
    shift = length > 16 ? 7 : 4; /* headroom for the sum */

  _Pragma("loopbound min 13 max 120")
  for (int lag = 0; lag < length; lag++) {
    const int16_t *early = x;
    int late = lag;
    int32_t acc = 0;

    _Pragma("loopbound min 13 max 120")
    for (int k = 0; k < length; k++) {
      acc += (*early++ * x[late]) >> shift;
      if (++late == length)
        late = 0;
    }
    if (length & 1)
      acc /= length;
    else if (acc < 0)
      acc = -acc;
    *out++ = acc;
  }
}

__attribute__((noinline)) void task(void) {
  correlate(scores, preamble, 13);
  correlate(scores + 13, header, 14);
  correlate(scores + 27, payload, 120);
}

static uint32_t seed = 7264u;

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

  for (int set = 0; set < 4; set++) {
    for (int i = 0; i < 120; i++) {
      int32_t value = 0;

      if (set == 1)
        value = (int32_t)next_random() - 32768;
      else if (set == 2) /* every sample is a new peak */
        value = -20000 - 100 * i;
      else if (set == 3) /* and half the sums are negative */
        value = i & 1 ? 20000 + 100 * i : -20000 - 100 * i;
      payload[i] = (int16_t)value;
      if (i < 14)
        header[i] = (int16_t)value;
      if (i < 13)
        preamble[i] = (int16_t)value;
    }
    task();
    for (int i = 0; i < 13 + 14 + 120; i++)
      hash = mix(hash, (uint32_t)scores[i]);
  }
  printf("%08x\n", (unsigned)hash);
  return 0;
}
