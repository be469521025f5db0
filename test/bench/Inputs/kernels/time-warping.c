// The cheapest alignment of two sequences of feature vectors.

#include "harness.h"

static float lesser(float a, float b) { return a < b ? a : b; }

KERNEL align(int n, int features, float cost[n][n], const float a[n][features],
             const float b[n][features]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      float distance = 0;
      for (int f = 0; f < features; f++)
        distance += (a[i][f] - b[j][f]) * (a[i][f] - b[j][f]);
      cost[i][j] = distance + lesser(cost[i - 1][j - 1],
                                     lesser(cost[i - 1][j], cost[i][j - 1]));
    }
}

int main(void) {
  int n = unknown(2500), features = unknown(39);
  RANDOM(float, a, (size_t)n *features, 1);
  RANDOM(float, b, (size_t)n *features, 1);
  RANDOM(float, cost, (size_t)n *n, 1);
  MEASURE(align(n, features, (void *)cost, (void *)a, (void *)b), cost,
          (size_t)n * n * sizeof *cost);
}
