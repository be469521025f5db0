// Filters a padded image with square kernels whose size is known only at run time.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  int width, height, stride;
  float *pixels;
} Image;

__attribute__((noinline)) void convolve(Image *dst, const Image *src,
                                        const float *kernel, int size) {
  for (int y = 0; y < dst->height; y++)
    for (int x = 0; x < dst->width; x++) {
      float acc = 0.0f;
      for (int ky = 0; ky < size; ky++)
        for (int kx = 0; kx < size; kx++)
          acc += kernel[ky * size + kx] *
                 src->pixels[(y + ky) * src->stride + x + kx];
      dst->pixels[y * dst->stride + x] = acc;
    }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1494u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static Image random_image(int width, int height) {
  Image im = {width, height, (width + 15) / 16 * 16, NULL};
  im.pixels = malloc(sizeof(float) * im.stride * height);
  if (!im.pixels)
    exit(1);
  for (int i = 0; i < im.stride * height; i++)
    im.pixels[i] = (float)(0.5 + 0.5 * noise());
  return im;
}

static volatile int frame_width = 1700, frame_height = 1060,
                    largest_kernel = 11;

int main(void) {
  int width = frame_width, height = frame_height, largest = largest_kernel;
  Image src = random_image(width + largest - 1, height + largest - 1);
  Image dst = random_image(width, height);
  float *kernel = malloc(sizeof *kernel * largest * largest);
  if (!kernel)
    return 1;
  double elapsed = 0.0;
  uint64_t sum = 1;
  for (int size = 3; size <= largest; size += 2) {
    for (int i = 0; i < size * size; i++)
      kernel[i] = (float)(noise() / size);
    double start = now();
    convolve(&dst, &src, kernel, size);
    elapsed += now() - start;
    sum = checksum(sum, dst.pixels, sizeof(float) * dst.stride * height);
  }
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(src.pixels), free(dst.pixels), free(kernel);
  return 0;
}
