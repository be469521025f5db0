/* Checks time bounds where the compiler itself adds calls: initialized locals, struct copies, zeroing, 64-bit division. */
#include <stdio.h>

struct state {
  unsigned w[96];
};
static volatile unsigned pick = 41;

static unsigned round_of(struct state s, unsigned k) {
  unsigned primes[48] = {2,   3,   5,   7,   11,  13,  17,  19,  23,  29,
                         31,  37,  41,  43,  47,  53,  59,  61,  67,  71,
                         73,  79,  83,  89,  97,  101, 103, 107, 109, 113,
                         127, 131, 137, 139, 149, 151, 157, 163, 167, 173,
                         179, 181, 191, 193, 197, 199, 211, 223};
  unsigned counts[128] = {0};
  primes[k % 48u] += 2u;
  s.w[k % 96u] ^= k;
  for (unsigned i = 0; i < 96; i++)
    counts[s.w[i] % 128u] += primes[i / 2u];
  return (unsigned)(0x123456789ABCDEFull / (counts[k % 128u] + k + 1u));
}

int main(void) {
  struct state s;
  unsigned sum = 0;
  for (unsigned i = 0; i < 96; i++)
    s.w[i] = i * 45u + 6u;
  for (unsigned r = 0; r < 6; r++)
    sum = sum * 31u + round_of(s, pick + r * 19u);
  printf("%u\n", sum);
  return 0;
}
