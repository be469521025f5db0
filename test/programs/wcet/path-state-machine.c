/* A byte-driven packet receiver written as a dense ten-state switch. */
#include <stdint.h>
#include <stdio.h>

#define STREAM 2048

enum { HUNT, SYNC, ADDRESS, FLAGS, LENGTH, DATA, ESCAPE, WHITENED, CHECK, GAP };

uint8_t stream[STREAM], delivered[256];
uint32_t accepted, rejected;

__attribute__((noinline)) void task(void) {
  const uint8_t *p = stream;
  uint32_t state = HUNT, flags = 0, left = 0, sum = 0, fill = 0;

  accepted = rejected = 0;
  for (int i = 0; i < STREAM; i++) {
    uint32_t byte = *p++;

    switch (state) {
    case HUNT:
      if (byte >= 0xc0u)
        state = SYNC;
      break;
    case SYNC:
      state = byte & 1u ? ADDRESS : HUNT;
      break;
    case ADDRESS:
      sum = byte;
      state = FLAGS;
      break;
    case FLAGS:
      flags = byte;
      sum += byte;
      state = LENGTH;
      break;
    case LENGTH:
      left = byte;
      state = left == 0 ? CHECK : flags & 0x80u ? WHITENED : DATA;
      break;
    case DATA:
      if (byte == 0x7du) {
        state = ESCAPE;
        break;
      }
      delivered[fill++ & 255u] = (uint8_t)byte;
      sum += byte;
      state = --left ? DATA : CHECK;
      break;
    case ESCAPE:
      delivered[fill++ & 255u] = (uint8_t)(byte ^ 0x20u);
      sum += byte ^ 0x20u;
      state = --left ? DATA : CHECK;
      break;
    case WHITENED:
      flags = (flags * 77u + 19u) & 255u;
      byte ^= flags ^ (flags >> 3);
      delivered[fill++ & 255u] = (uint8_t)byte;
      sum = (sum << 1) + (sum >> 7) + byte;
      state = --left ? WHITENED : CHECK;
      break;
    case CHECK:
      if (((sum ^ byte) & 3u) == 0)
        accepted++;
      else
        rejected++;
      state = GAP;
      break;
    case GAP:
      state = byte == 0xffu ? SYNC : HUNT;
      break;
    }
  }
}

static uint32_t seed = 88948u;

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
    /* Sets 2 and 3 are back-to-back long packets in the costly whitened state. */
    static const uint8_t forced_bits[4] = {0x00, 0x00, 0xff, 0xfd};

    for (int i = 0; i < STREAM; i++)
      stream[i] = (uint8_t)(set ? (next_random() >> 8) | forced_bits[set] : 0u);
    task();
    for (int i = 0; i < 256; i++)
      hash = mix(hash, delivered[i]);
    hash = mix(mix(hash, accepted), rejected);
  }
  printf("%08x\n", (unsigned)hash);
  return 0;
}
