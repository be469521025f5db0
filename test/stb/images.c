// Writes, reads back and resizes images with stb, and prints a checksum of every
// intermediate result.
//
// RUN: %same-output %s -O3

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int width, height, channels;
} Shape;

typedef struct {
  unsigned char *bytes;
  int size;
} File;

enum Format { PNG, BMP, TGA, JPEG_COARSE, JPEG_FINE, FORMAT_COUNT };

static const char *const format_names[] = {"png", "bmp", "tga", "jpeg 60",
                                           "jpeg 95"};

static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
  }
}

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes);
  require(memory != NULL, "malloc");
  return memory;
}

static size_t samples(Shape s) {
  return (size_t)s.width * s.height * s.channels;
}

static void report(const char *what, const char *step, const void *data,
                   size_t bytes) {
  uint64_t hash = 14695981039346656037u;
  for (const unsigned char *p = data; bytes--; p++)
    hash = (hash ^ *p) * 1099511628211u;
  printf("  %s %s %016llx\n", what, step, (unsigned long long)hash);
}

static void append(void *context, void *data, int size) {
  File *file = context;
  if (size == 0)
    return;
  file->bytes = realloc(file->bytes, file->size + size);
  require(file->bytes != NULL, "realloc");
  memcpy(file->bytes + file->size, data, size);
  file->size += size;
}

// Flat areas, gradients and noise reach different filters and run lengths.
static unsigned char *paint(Shape s) {
  unsigned char *pixels = allocate(samples(s)), *p = pixels;
  uint32_t state = 1;
  for (int y = 0; y < s.height; y++)
    for (int x = 0; x < s.width; x++)
      for (int c = 0; c < s.channels; c++) {
        state = state * 1664525u + 1013904223u;
        int area = (x / 24 + y / 16) % 3;
        *p++ = area == 0   ? 200 - 50 * c
               : area == 1 ? x * (c + 1) + 2 * y
                           : (int)(state >> 24);
      }
  return pixels;
}

static int encode(enum Format format, File *file, const void *pixels, Shape s) {
  int w = s.width, h = s.height, n = s.channels;
  switch (format) {
  case PNG:
    return stbi_write_png_to_func(append, file, w, h, n, pixels, w * n);
  case BMP:
    return stbi_write_bmp_to_func(append, file, w, h, n, pixels);
  case TGA:
    return stbi_write_tga_to_func(append, file, w, h, n, pixels);
  default:
    // Up to a quality of 90 the writer subsamples the colours.
    return stbi_write_jpg_to_func(append, file, w, h, n, pixels,
                                  format == JPEG_COARSE ? 60 : 95);
  }
}

static void round_trip(enum Format format, const void *pixels, Shape s) {
  const char *name = format_names[format];
  File file = {0};
  require(encode(format, &file, pixels, s), name);
  report(name, "written", file.bytes, file.size);

  int width, height;
  unsigned char *back = stbi_load_from_memory(file.bytes, file.size, &width,
                                              &height, NULL, s.channels);
  require(back && width == s.width && height == s.height, name);
  if (format == PNG || format == TGA)
    require(memcmp(back, pixels, samples(s)) == 0, "a lossless round trip");
  report(name, "read", back, samples(s));
  free(back);
  free(file.bytes);
}

static void round_trip_hdr(const float *light, Shape s) {
  File file = {0};
  require(stbi_write_hdr_to_func(append, &file, s.width, s.height, s.channels,
                                 light),
          "hdr");
  report("hdr", "written", file.bytes, file.size);

  int width, height;
  float *back = stbi_loadf_from_memory(file.bytes, file.size, &width, &height,
                                       NULL, s.channels);
  require(back && width == s.width && height == s.height, "hdr");
  report("hdr", "read", back, samples(s) * sizeof *back);
  free(back);
  free(file.bytes);
}

static void resize(const char *what, const unsigned char *pixels,
                   const float *light, Shape from, int width, int height) {
  int n = from.channels, alpha = n == 4 ? 3 : STBIR_ALPHA_CHANNEL_NONE;
  size_t count = samples((Shape){width, height, n});
  void *out = allocate(count * sizeof(float));

  require(stbir_resize_uint8(pixels, from.width, from.height, 0, out, width,
                             height, 0, n),
          what);
  report(what, "linear", out, count);
  require(stbir_resize_uint8_srgb(pixels, from.width, from.height, 0, out,
                                  width, height, 0, n, alpha, 0),
          what);
  report(what, "srgb", out, count);
  require(stbir_resize_float(light, from.width, from.height, 0, out, width,
                             height, 0, n),
          what);
  report(what, "float", out, count * sizeof(float));
  free(out);
}

int main(void) {
  // Odd sizes leave remainders after every vector and tile.
  static const Shape shapes[] = {
      {317, 203, 3}, {129, 95, 4}, {256, 64, 1}, {37, 41, 2}, {3, 2, 3}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    Shape s = shapes[i];
    printf("%d x %d x %d\n", s.width, s.height, s.channels);
    unsigned char *pixels = paint(s);
    float *light = allocate(samples(s) * sizeof *light);
    for (size_t k = 0; k < samples(s); k++)
      light[k] = pixels[k] * pixels[k] / 4000.0f;

    for (enum Format format = PNG; format < FORMAT_COUNT; format++)
      round_trip(format, pixels, s);
    round_trip_hdr(light, s);
    resize("larger", pixels, light, s, s.width * 2 + 1, s.height * 3 / 2);
    resize("smaller", pixels, light, s, s.width / 3 + 1, s.height / 2);
    free(light);
    free(pixels);
  }
  return 0;
}
