// Equalizes interleaved audio in place with a cascade of biquads, one channel at a time.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  float b0, b1, b2, a1, a2;
} Biquad;

__attribute__((noinline)) void equalize(float *audio, int frames, int channels,
                                        const Biquad *stage, int stages,
                                        float *z1, float *z2) {
  for (int s = 0; s < stages; s++) {
    const Biquad q = stage[s];
    for (int ch = 0; ch < channels; ch++) {
      float s1 = z1[s * channels + ch], s2 = z2[s * channels + ch];
      for (int n = 0; n < frames; n++) {
        float x = audio[n * channels + ch];
        float y = q.b0 * x + s1;
        s1 = q.b1 * x - q.a1 * y + s2;
        s2 = q.b2 * x - q.a2 * y;
        audio[n * channels + ch] = y;
      }
      z1[s * channels + ch] = s1;
      z2[s * channels + ch] = s2;
    }
  }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1785u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static volatile int channel_count = 8, stage_count = 6, block_frames = 480,
                    block_count = 4000;

int main(void) {
  int channels = channel_count, stages = stage_count, frames = block_frames,
      blocks = block_count;
  size_t block = (size_t)frames * channels, total = block * blocks;
  float *audio = malloc(total * sizeof *audio);
  float *z1 = calloc(stages * channels, sizeof *z1),
        *z2 = calloc(stages * channels, sizeof *z2);
  Biquad *stage = malloc(stages * sizeof *stage);
  if (!audio || !z1 || !z2 || !stage)
    return 1;
  for (int s = 0; s < stages; s++) {
    float a1 = -1.6f + 3.0f * s / stages;
    stage[s] = (Biquad){1.03f, a1, 0.78f, a1, 0.81f};
  }
  for (size_t i = 0; i < total; i++)
    audio[i] = (float)(0.5 * noise());
  double start = now();
  for (int b = 0; b < blocks; b++)
    equalize(audio + b * block, frames, channels, stage, stages, z1, z2);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, audio, total * sizeof *audio);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(audio), free(z1), free(z2), free(stage);
  return 0;
}
