// Walks a shuffled linked ring while folding each node into a serial hash and writing it back.
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct Node {
  struct Node *next;
  uint64_t value;
} Node;

__attribute__((noinline)) uint64_t walk(Node *node, size_t hops) {
  uint64_t h = 7;
  while (hops--) {
    h = (h ^ node->value) * 0x9e3779b97f4a7c15u;
    h ^= h >> 29;
    node->value = h;
    node = node->next;
  }
  return h;
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static uint32_t next_random(void) {
  static uint32_t state = 2561u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

static uint64_t checksum(uint64_t h, const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++)
    h = (h ^ *p) * 1099511628211u;
  return h;
}

static volatile size_t node_count = 15000, hop_count = 60000000;

int main(void) {
  size_t n = node_count;
  Node *nodes = malloc(n * sizeof *nodes);
  if (!nodes)
    return 1;
  for (size_t i = 0; i < n; i++)
    nodes[i] = (Node){nodes + i, next_random()};
  for (size_t i = n - 1; i > 0; i--) {
    size_t j = next_random() % i;
    Node *link = nodes[i].next;
    nodes[i].next = nodes[j].next;
    nodes[j].next = link;
  }
  double start = now();
  uint64_t sum = walk(nodes, hop_count);
  double elapsed = now() - start;
  for (size_t i = 0; i < n; i++)
    sum = checksum(sum, &nodes[i].value, sizeof nodes[i].value);
  fprintf(stderr, "seconds %f\n", elapsed);
  printf("%016llx\n", (unsigned long long)sum);
  free(nodes);
  return 0;
}
