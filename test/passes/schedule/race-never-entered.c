// REQUIRES: sse2
// The size test of this nest can never pass, which LLVM finds as the nest is
// inlined. The object must link all the same.
// RUN: dspc -O2 -fPIC -shared -Wl,-z,defs %s -o %t.so

void rest(float *y, const float *x, unsigned n, unsigned taps) {
  for (unsigned left = n % 8; left > 0; left--) {
    float sum = 0;
    for (unsigned k = 0; k < taps; k++)
      sum += x[k];
    *y++ = sum;
    x++;
  }
}
