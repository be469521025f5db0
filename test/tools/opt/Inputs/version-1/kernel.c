// The other files are what version 1 of the textual IR made of this one, with
// -O2 --dspc-max-versions=1, for x86-64 and for quad-dsp. The mapped one has
// -DONE_CALL.
int in[64][64], out[64];

__attribute__((noinline)) static void add(int n, int stride, int *y) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      y[j * stride] += in[i][j];
}

void kernel(int n, int stride) {
#ifndef ONE_CALL
  add(n, stride, out);
#endif
  add(64, 1, out);
}
