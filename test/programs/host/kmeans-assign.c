// Assigns each feature vector to its nearest centroid by squared Euclidean distance.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static float distance2(const float *a, const float *b, size_t dim) {
  float acc = 0.0f;
  for (size_t d = 0; d < dim; d++) {
    float diff = a[d] - b[d];
    acc += diff * diff;
  }
  return acc;
}

__attribute__((noinline)) void assign(const float *points, size_t count,
                                      const float *centroids, size_t clusters,
                                      size_t dim, int *label, float *error) {
  for (size_t i = 0; i < count; i++) {
    float best = 1e30f;
    int nearest = 0;
    for (size_t c = 0; c < clusters; c++) {
      float d = distance2(points + i * dim, centroids + c * dim, dim);
      if (d < best) {
        best = d;
        nearest = (int)c;
      }
    }
    label[i] = nearest;
    error[i] = best;
  }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double noise(void) {
  static uint32_t state = 1882u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 8388607.5 - 1.0;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static float *random_vectors(size_t count, size_t dim) {
  float *v = malloc(count * dim * sizeof *v);
  if (!v)
    exit(1);
  for (size_t i = 0; i < count * dim; i++)
    v[i] = (float)noise();
  return v;
}

static volatile size_t point_count = 90000, cluster_count = 200, dimension = 39;

int main(void) {
  size_t count = point_count, clusters = cluster_count, dim = dimension;
  float *points = random_vectors(count, dim),
        *centroids = random_vectors(clusters, dim);
  float *error = random_vectors(count, 1);
  int *label = calloc(count, sizeof *label);
  if (!label)
    return 1;
  double start = now();
  assign(points, count, centroids, clusters, dim, label, error);
  double elapsed = now() - start;
  uint64_t sum = checksum(checksum(1, label, count * sizeof *label), error,
                          count * sizeof *error);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(points), free(centroids), free(error), free(label);
  return 0;
}
