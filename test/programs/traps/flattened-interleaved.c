/* Checks delinearization of run-time-sized flattened subscripts over interleaved pairs; the nest is fully parallel. */
#include <stdio.h>

static volatile int channels_in = 6, frames_in = 21;
static int packed[6 * 21 * 2], planar[6 * 21 * 2];

static void split_conjugate(int *out, const int *in, int channels, int frames) {
  for (int f = 0; f < frames; f++)
    for (int ch = 0; ch < channels; ch++) {
      int re = in[2 * f * channels + 2 * ch];
      int im = in[2 * f * channels + 2 * ch + 1];
      out[2 * ch * frames + 2 * f] = re + ch;
      out[2 * ch * frames + 2 * f + 1] = -im;
    }
}

int main(void) {
  unsigned sum = 0;
  for (int i = 0; i < 252; i++)
    packed[i] = i * 37 % 101 - 50;
  split_conjugate(planar, packed, channels_in, frames_in);
  for (int i = 0; i < 252; i++)
    sum = sum * 31u + (unsigned)planar[i];
  printf("%u\n", sum);
  return 0;
}
