float dot(const float *a, const float *b, int n), amplify(float x);

void filter(float *y, const float *x, const float *h, int n, int taps) {
  for (int i = 0; i < n; i++)
    y[i] = dot(h, x + i, taps);
}

void swell(float *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] = amplify(y[i]);
}
