/* A frame encoder called with constants for three control fields and with a run-time length for the payload. */
#include <stdint.h>
#include <stdio.h>

#define MAX_PAYLOAD 200

uint8_t address[6], control[2], trailer[56], payload[MAX_PAYLOAD];
uint8_t payload_length, payload_options;
uint8_t line[8 * 3 * (6 + 2 + 56 + MAX_PAYLOAD)];
int32_t line_length;

/* Writes one line symbol per byte of out and returns how many it wrote. */
__attribute__((noinline)) int32_t encode(uint8_t *out, const uint8_t *in,
                                         int length, int repeat, int scramble) {
  uint32_t lfsr = 0x5bu;
  uint32_t level = 0;
  int32_t written = 0;

  _Pragma("loopbound min 0 max 200")
  for (int i = 0; i < length; i++) {
    uint32_t byte = *in++;

    if (scramble) {
      for (int b = 0; b < 8; b++) {
        uint32_t feedback = ((lfsr >> 6) ^ (lfsr >> 3)) & 1u;

        lfsr = ((lfsr << 1) | feedback) & 0x7fu;
        byte ^= feedback << b;
      }
    }
    for (int b = 0; b < 8; b++) {
      if (byte & 1u)
        level ^= 1u;
      byte >>= 1;
      _Pragma("loopbound min 1 max 3")
      for (int r = 0; r < repeat; r++)
        out[written++] = (uint8_t)(level + 2u * (uint32_t)r);
    }
  }
  return written;
}

__attribute__((noinline)) void task(void) {
  int length = payload_length > MAX_PAYLOAD ? MAX_PAYLOAD : payload_length;
  int32_t at = encode(line, address, 6, 3, 0);

  at += encode(line + at, control, 2, 3, 0);
  at += encode(line + at, payload, length, 1 + (payload_options & 1),
               payload_options & 2);
  at += encode(line + at, trailer, 56, 1, 1);
  line_length = at;
}

static uint32_t seed = 20907u;

static uint32_t next_random(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}

static uint32_t mix(uint32_t hash, uint32_t value) {
  hash = (hash ^ value) * 16777619u;
  return hash ^ (hash >> 15);
}

static void fill(uint8_t *p, int count, int set) {
  while (count--)
    *p++ = (uint8_t)(set == 1 ? next_random() >> 8 : set == 2 ? 0xffu : 0u);
}

int main(void) {
  uint32_t hash = 2166136261u;

  for (int set = 0; set < 4; set++) {
    fill(address, 6, set);
    fill(control, 2, set);
    fill(trailer, 56, set);
    fill(payload, MAX_PAYLOAD, set);
    fill(&payload_length, 1, set);
    fill(&payload_options, 1, set);
    if (set == 3) { /* like set 2, the longest payload with every option on */
      payload_length = MAX_PAYLOAD;
      payload_options = 3;
    }
    task();
    hash = mix(hash, (uint32_t)line_length);
    for (int32_t i = 0; i < line_length; i++)
      hash = mix(hash, line[i]);
  }
  printf("%08x\n", (unsigned)hash);
  return 0;
}
