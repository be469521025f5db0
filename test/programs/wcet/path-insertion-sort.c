/* Insertion sort of twelve lists, whose triangular inner loop runs only half as often as its bound suggests. */
#include <stdint.h>
#include <stdio.h>

#define LISTS 12
#define COUNT 128

int32_t keys[LISTS * COUNT], sorted[LISTS * COUNT];
int32_t moves;

__attribute__((noinline)) void task(void) {
  const int32_t *next = keys;
  int32_t *front = sorted;
  int32_t moved = 0;

  for (int list = 0; list < LISTS; list++) {
    *front = *next++;
    for (int i = 1; i < COUNT; i++) {
      int32_t key = *next++;
      int32_t *hole = front + i;

      _Pragma("loopbound min 0 max 127")
      while (hole > front && hole[-1] > key) {
        *hole = hole[-1];
        hole--;
        moved++;
      }
      *hole = key;
    }
    front += COUNT;
  }
  moves = moved;
}

static uint32_t seed = 62001u;

static uint32_t next_random(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}

static uint32_t mix(uint32_t hash, uint32_t value) {
  hash = (hash ^ value) * 16777619u;
  return hash ^ (hash >> 15);
}

int main(void) {
  uint32_t hash = 2166136261u;

  for (int set = 0; set < 4; set++) {
    for (int i = 0; i < LISTS * COUNT; i++) {
      if (set == 0)
        keys[i] = 0;
      else if (set == 1)
        keys[i] = (int32_t)next_random() - 32768;
      else if (set == 2) /* every key travels to the front */
        keys[i] = -i;
      else /* every key stops one place short of the front */
        keys[i] = i % COUNT == 0 ? -LISTS * COUNT : -i;
    }
    task();
    for (int i = 0; i < LISTS * COUNT; i++)
      hash = mix(hash, (uint32_t)sorted[i]);
    hash = mix(hash, (uint32_t)moves);
  }
  printf("%08x\n", (unsigned)hash);
  return 0;
}
