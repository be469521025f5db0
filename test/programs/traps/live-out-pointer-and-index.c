// Pointers and counters read after a loop nest hold their exact final values.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t next(void) {
  static volatile uint32_t seed = 574;
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}

static void report(const char *label, const void *data, size_t size) {
  uint32_t hash = 0, word;
  for (size_t at = 0; at < size; at += sizeof word) {
    memcpy(&word, (const char *)data + at, sizeof word);
    hash = (hash ^ hash >> 15) * 2654435761u + word;
  }
  printf("%s %u\n", label, (unsigned)hash);
}

static uint32_t data[70 * 70], finals[5][3];
static volatile int shapes[][2] = {{67, 65}, {64, 64}, {0, 9}, {5, 0}, {3, -4}};

__attribute__((noinline)) uint32_t *fill(uint32_t *p, int rows, int columns,
                                         uint32_t *counters) {
  int i, j = -7;
  for (i = 0; i < rows; i++) {
    for (j = 0; j < columns; j += 2) {
      *p++ += (uint32_t)(i * 3 + j);
      *p++ ^= (uint32_t)j;
    }
    p += 3;
  }
  counters[0] = (uint32_t)i;
  counters[1] = (uint32_t)j;
  return p;
}

int main(void) {
  for (int i = 0; i < 70 * 70; i++)
    data[i] = next();
  for (int k = 0; k < 5; k++)
    finals[k][2] =
        (uint32_t)(fill(data, shapes[k][0], shapes[k][1], finals[k]) - data);
  report("data", data, sizeof data);
  report("final values", finals, sizeof finals);
  return 0;
}
