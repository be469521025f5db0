// The forces among all pairs of bodies, in an array of structures.

#include "harness.h"

#include <math.h>

typedef struct {
  float x, y, z, mass;
} Body;
typedef struct {
  float x, y, z;
} Vector;

KERNEL attract(const Body *bodies, Vector *forces, size_t count) {
  for (size_t i = 0; i < count; i++) {
    Vector sum = {0, 0, 0};
    for (const Body *other = bodies; other != bodies + count; other++) {
      float dx = other->x - bodies[i].x, dy = other->y - bodies[i].y,
            dz = other->z - bodies[i].z;
      float square = dx * dx + dy * dy + dz * dz + 0.01f;
      float pull = other->mass / (square * sqrtf(square));
      sum.x += dx * pull;
      sum.y += dy * pull;
      sum.z += dz * pull;
    }
    forces[i] = sum;
  }
}

int main(void) {
  size_t count = unknown(8000);
  RANDOM(float, bodies, 4 * count, 10);
  RANDOM(float, forces, 3 * count, 1);
  MEASURE(attract((Body *)bodies, (Vector *)forces, count), forces,
          count * sizeof(Vector));
}
