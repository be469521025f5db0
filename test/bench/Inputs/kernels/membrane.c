// A vibrating membrane, whose two grids change places after each step.

#include "harness.h"

KERNEL vibrate(float *now, float *before, const float *speed, int side,
               int steps) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < side - 1; y++)
      for (int x = 1; x < side - 1; x++) {
        int at = y * side + x;
        float bend = now[at - 1] + now[at + 1] + now[at - side] +
                     now[at + side] - 4 * now[at];
        before[at] = 2 * now[at] - before[at] + speed[at] * speed[at] * bend;
      }
    float *next = before;
    before = now;
    now = next;
  }
}

int main(void) {
  int side = unknown(1500);
  size_t count = (size_t)side * side;
  RANDOM(float, first, count, 1);
  RANDOM(float, second, count, 1);
  RANDOM(float, speed, count, 0.5);
  MEASURE(vibrate(first, second, speed, side, unknown(300)), first,
          count * sizeof *first);
}
