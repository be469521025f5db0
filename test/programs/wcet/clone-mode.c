/* A channel conditioner whose mode flag selects a cheap gain, a moving average or a costly rank filter. */
#include <stdint.h>
#include <stdio.h>

#define FRAME 192
#define WINDOW 9

enum mode { GAIN, AVERAGE, RANK };

int16_t input[4][FRAME + WINDOW], output[4][FRAME];

__attribute__((noinline)) void condition(int16_t *out, const int16_t *in,
                                         int count, enum mode mode, int width) {
  _Pragma("loopbound min 24 max 192")
  for (int n = 0; n < count; n++, in++) {
    int32_t value = 0;

    if (mode == GAIN) {
      value = *in * width;
    } else if (mode == AVERAGE) {
      _Pragma("loopbound min 4 max 4")
      for (int k = 0; k < width; k++)
        value += in[k];
      value /= width;
    } else {
      _Pragma("loopbound min 3 max 9")
      for (int k = 0; k < width; k++) {
        int below = 0;

        _Pragma("loopbound min 3 max 9")
        for (int j = 0; j < width; j++)
          if (in[j] < in[k] || (in[j] == in[k] && j < k))
            below++;
        if (below == width / 2)
          value = in[k];
      }
    }
    if (value > 30000)
      value = 30000;
    else if (value < -30000)
      value = -30000;
    *out++ = (int16_t)value;
  }
}

__attribute__((noinline)) void task(void) {
  condition(output[0], input[0], FRAME, GAIN, 3);
  condition(output[1], input[1], FRAME, AVERAGE, 4);
  condition(output[2], input[2], 96, RANK, 3);
  condition(output[3], input[3], 24, RANK, WINDOW);
}

static uint32_t seed = 44395u;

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
    for (int ch = 0; ch < 4; ch++) {
      for (int i = 0; i < FRAME + WINDOW; i++) {
        int32_t value = 0;

        if (set == 1)
          value = (int32_t)next_random() - 32768;
        else if (set == 2) /* all ties, all clipped */
          value = -32000;
        else if (set == 3) /* no ties, all clipped */
          value = 32767 - i;
        input[ch][i] = (int16_t)value;
      }
    }
    task();
    for (int ch = 0; ch < 4; ch++)
      for (int i = 0; i < FRAME; i++)
        hash = mix(hash, (uint32_t)output[ch][i]);
  }
  printf("%08x\n", (unsigned)hash);
  return 0;
}
