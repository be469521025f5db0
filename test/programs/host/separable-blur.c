// Blurs an image stored as row pointers with a separable kernel, clamping at the borders.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int clamp(int v, int low, int high) {
  return v < low ? low : v > high ? high : v;
}

__attribute__((noinline)) void blur(float **image, float **scratch, int width,
                                    int height, const float *weight,
                                    int radius) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float acc = 0.0f;
      for (int k = -radius; k <= radius; k++)
        acc += weight[k + radius] * image[y][clamp(x + k, 0, width - 1)];
      scratch[y][x] = acc;
    }
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float acc = 0.0f;
      for (int k = -radius; k <= radius; k++)
        acc += weight[k + radius] * scratch[clamp(y + k, 0, height - 1)][x];
      image[y][x] = acc;
    }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 2270u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static float **random_rows(int width, int height) {
  float **rows = malloc(height * sizeof *rows);
  if (!rows)
    exit(1);
  for (int y = 0; y < height; y++) {
    if (!(rows[y] = malloc(width * sizeof **rows)))
      exit(1);
    for (int x = 0; x < width; x++)
      rows[y][x] = (float)(128.0 + 100.0 * noise());
  }
  return rows;
}

static volatile int frame_width = 1600, frame_height = 1200, blur_radius = 7,
                    pass_count = 6;

int main(void) {
  int width = frame_width, height = frame_height, radius = blur_radius,
      passes = pass_count;
  float **image = random_rows(width, height),
        **scratch = random_rows(width, height);
  float *weight = malloc((2 * radius + 1) * sizeof *weight);
  if (!weight)
    return 1;
  for (int k = -radius; k <= radius; k++)
    weight[k + radius] =
        (float)(radius + 1 - abs(k)) / ((radius + 1) * (radius + 1));
  double start = now();
  for (int pass = 0; pass < passes; pass++)
    blur(image, scratch, width, height, weight, radius);
  double elapsed = now() - start;
  uint64_t sum = 1;
  for (int y = 0; y < height; y++) {
    sum = checksum(sum, image[y], width * sizeof **image);
    free(image[y]), free(scratch[y]);
  }
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(image), free(scratch), free(weight);
  return 0;
}
