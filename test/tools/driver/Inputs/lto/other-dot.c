float __wrap_dot(const float *a, const float *b, int n) {
  return a[n - 1] - b[0];
}
