// Mixes many audio tracks down to a set of loudspeakers, then runs each
// loudspeaker's signal through its own equalizing FIR filter.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void mix(int speakers, int tracks, int frames,
                                   const float *gain, const float *in,
                                   float *out) {
  for (int s = 0; s < speakers; s++)
    for (int t = 0; t < frames; t++) {
      float sum = 0;
      for (int k = 0; k < tracks; k++)
        sum += gain[s * tracks + k] * in[k * frames + t];
      out[s * frames + t] = sum;
    }
}

__attribute__((noinline)) void fir(int length, int count, const float *taps,
                                   const float *in, float *out) {
  while (count-- > 0) {
    const float *tap = taps + length - 1, *sample = in++;
    float sum = 0;
    for (int k = 0; k < length; k++)
      sum += *tap-- * *sample++;
    *out++ = sum;
  }
}

static float *noise(int count) {
  static uint32_t state = 1;
  float *values = malloc(count * sizeof *values);
  if (!values)
    exit(1);
  for (int i = 0; i < count; i++) {
    state = state * 1664525u + 1013904223u;
    values[i] = (float)(state >> 8) / (1 << 23) - 1;
  }
  return values;
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

// Volatile, like settings read from a file: the compiler cannot know the sizes.
static volatile struct {
  int speakers, tracks, frames, taps, blocks;
} settings = {48, 128, 2000, 96, 50};

int main(void) {
  int speakers = settings.speakers, tracks = settings.tracks;
  int frames = settings.frames, length = settings.taps;
  int count = frames - length + 1;
  float *gain = noise(speakers * tracks), *taps = noise(speakers * length);
  float *mixed = noise(speakers * frames), *out = noise(speakers * count);
  uint32_t checksum = 0;
  double seconds = 0;
  for (int block = 0; block < settings.blocks; block++) {
    float *in = noise(tracks * frames);
    double start = now();
    mix(speakers, tracks, frames, gain, in, mixed);
    for (int s = 0; s < speakers; s++)
      fir(length, count, taps + s * length, mixed + s * frames,
          out + s * count);
    seconds += now() - start;
    const unsigned char *bytes = (const unsigned char *)out;
    for (size_t i = 0; i < sizeof *out * speakers * count; i++)
      checksum = (checksum ^ bytes[i]) * 16777619u;
    free(in);
  }
  printf("%08x\n", (unsigned)checksum);
  fprintf(stderr, "seconds %f\n", seconds);
  free(gain), free(taps), free(mixed), free(out);
  return 0;
}
