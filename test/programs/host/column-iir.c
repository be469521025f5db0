// Smooths an image in place with a recursive filter run down and then up each column.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  int width, height, stride;
  float *pixels;
} Image;

static float *pixel(const Image *im, int x, int y) {
  return im->pixels + (size_t)y * im->stride + x;
}

__attribute__((noinline)) void smooth_columns(Image *im, float gain) {
  for (int x = 0; x < im->width; x++) {
    float state = *pixel(im, x, 0);
    for (int y = 1; y < im->height; y++) {
      state += gain * (*pixel(im, x, y) - state);
      *pixel(im, x, y) = state;
    }
    for (int y = im->height - 2; y >= 0; y--) {
      state += gain * (*pixel(im, x, y) - state);
      *pixel(im, x, y) = state;
    }
  }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1203u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static volatile int frame_width = 1920, frame_height = 1080, row_padding = 24,
                    pass_count = 20;
static volatile float filter_gain = 0.6f;

int main(void) {
  Image im = {frame_width, frame_height, frame_width + row_padding, NULL};
  size_t count = (size_t)im.stride * im.height;
  int passes = pass_count;
  im.pixels = malloc(count * sizeof *im.pixels);
  if (!im.pixels)
    return 1;
  for (size_t i = 0; i < count; i++)
    im.pixels[i] = (float)(128.0 + 100.0 * noise());
  double start = now();
  for (int pass = 0; pass < passes; pass++)
    smooth_columns(&im, filter_gain);
  double elapsed = now() - start;
  uint64_t sum = checksum(1, im.pixels, count * sizeof *im.pixels);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(im.pixels);
  return 0;
}
