float dot(const float *a, const float *b, int n), amplify(float x);

void filter(float *y, const float *x, const float *h, int n, int taps) {
  for (int i = 0; i < n; i++)
    y[i] = dot(h, x + i, taps);
}

void swell(float *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] = amplify(y[i]);
}

const float *flat_curve(void);
float shape(const float *curve, float x);

void shaped(float *y, const float *x, int n) {
  const float *curve = flat_curve();
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < n % 99; k++)
      sum += shape(curve, x[i + k]);
    y[i] += sum;
  }
}
