float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

int started;
__attribute__((constructor)) static void start(void) { started = 1; }

// No other file can have a copy of this.
static float gain = 1;
float amplify(float x) { return x * (gain += 0.25f); }

static const float flat[] = {1, 1};
const float *flat_curve(void) { return flat; }
float shape(const float *curve, float x) { return curve == flat ? x : 2 * x; }
