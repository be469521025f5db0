// The filter is as fast with transfers, but the loop that fills its input has
// the array cut. No remark says that it stays whole.
// RUN: dspc -O3 --machine=quad-dsp -Rpass=dspc -Rpass-missed=dspc %s -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="'input' stays"
// CHECK: partitioned 'input' into 4 pieces

enum { TAPS = 32, LENGTH = 16384 };
float taps[TAPS], input[LENGTH + TAPS], output[LENGTH];

__attribute__((noinline)) void kernel(void) {
  for (int i = 0; i < LENGTH; i++) {
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += taps[k] * input[i + k];
    output[i] = sum;
  }
}

int main(void) {
  for (int i = 0; i < TAPS; i++)
    taps[i] = i;
  for (int i = 0; i < LENGTH + TAPS; i++)
    input[i] = i % 17;
  kernel();
  return output[9] == 0;
}
