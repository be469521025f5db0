// A 3 by 3 convolution over many channels, with a bias and a rectifier.

#include "harness.h"

KERNEL convolve(size_t outputs, size_t inputs, size_t side, float *out,
                const float *in, const float *weights, const float *bias) {
  for (size_t o = 0; o < outputs; ++o)
    for (size_t y = 0; y < side - 2; ++y)
      for (size_t x = 0; x < side - 2; ++x) {
        float sum = bias[o];
        for (size_t c = 0; c < inputs; ++c)
          for (size_t v = 0; v < 3; ++v)
            for (size_t u = 0; u < 3; ++u)
              sum += in[(c * side + y + v) * side + x + u] *
                     weights[((o * inputs + c) * 3 + v) * 3 + u];
        out[(o * side + y) * side + x] = sum > 0 ? sum : 0;
      }
}

int main(void) {
  size_t channels = unknown(48), side = unknown(114);
  RANDOM(float, in, channels * side * side, 1);
  RANDOM(float, out, channels * side * side, 1);
  RANDOM(float, weights, channels * channels * 9, 1);
  RANDOM(float, bias, channels, 1);
  MEASURE(convolve(channels, channels, side, out, in, weights, bias), out,
          channels * side * side * sizeof *out);
}
