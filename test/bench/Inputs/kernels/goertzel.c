// The power of a signal at each of many frequencies.

#include "harness.h"

KERNEL analyse(const float *signal, long length, const float *cosines,
               float *power, int bins) {
  int bin = 0;
  do {
    float last = 0, earlier = 0, twice = 2 * cosines[bin];
    for (long t = 0; t < length; t++) {
      float next = signal[t] + twice * last - earlier;
      earlier = last;
      last = next;
    }
    power[bin] = last * last + earlier * earlier - twice * last * earlier;
  } while (++bin < bins);
}

int main(void) {
  int length = unknown(200000), bins = unknown(440);
  RANDOM(float, signal, length, 1);
  RANDOM(float, cosines, bins, 0.99);
  RANDOM(float, power, bins, 1);
  MEASURE(analyse(signal, length, cosines, power, bins), power,
          bins * sizeof *power);
}
