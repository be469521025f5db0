// The autocorrelation of each frame of a recording, as a speech coder takes it.

#include "harness.h"

KERNEL correlate(const int16_t *samples, int frames, int length, double *result,
                 int lags) {
  while (frames--) {
    for (int lag = 0; lag < lags; lag++) {
      const int16_t *early = samples, *late = samples + lag;
      double sum = 0;
      for (int left = length - lag; left > 0; left--)
        sum += (double)*early++ * *late++;
      *result++ = sum;
    }
    samples += length;
  }
}

int main(void) {
  int frames = unknown(4000), length = unknown(1024), lags = unknown(33);
  RANDOM(int16_t, samples, (size_t)frames *length, 30000);
  RANDOM(double, result, (size_t)frames *lags, 1);
  MEASURE(correlate(samples, frames, length, result, lags), result,
          (size_t)frames * lags * sizeof *result);
}
