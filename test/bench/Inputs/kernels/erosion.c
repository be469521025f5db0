// The darkest pixel under a mask of any shape.

#include "harness.h"

typedef struct {
  unsigned width, height;
  uint8_t *pixels;
} Image;

KERNEL erode(Image *out, const Image *in, const Image *mask) {
  for (unsigned y = 0; y + mask->height <= in->height; y++)
    for (unsigned x = 0; x + mask->width <= in->width; x++) {
      uint8_t least = 255;
      for (unsigned v = 0; v < mask->height; v++)
        for (unsigned u = 0; u < mask->width; u++) {
          uint8_t pixel = in->pixels[(y + v) * in->width + x + u];
          if (mask->pixels[v * mask->width + u] && pixel < least)
            least = pixel;
        }
      out->pixels[y * out->width + x] = least;
    }
}

int main(void) {
  unsigned width = unknown(1920), height = unknown(1080), side = unknown(9);
  size_t count = (size_t)width * height;
  RANDOM(int8_t, source, count, 127);
  RANDOM(int8_t, result, count, 127);
  RANDOM(int8_t, shape, (size_t)side *side, 4);
  Image in = {width, height, (uint8_t *)source},
        out = {width, height, (uint8_t *)result},
        mask = {side, side, (uint8_t *)shape};
  MEASURE(erode(&out, &in, &mask), result, count);
}
