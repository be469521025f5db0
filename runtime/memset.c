/* picolibc's memset computes a jump into a row of stores, which NOPs would
   falsify and no analysis can follow. */

#include <stdint.h>
#include <string.h>

typedef uintptr_t __attribute__((may_alias)) word;

__attribute__((no_builtin)) void *memset(void *start, int value, size_t size) {
  unsigned char *byte = start, *end = byte + size;
  if (size >= 2 * sizeof(word)) {
    word pattern = (unsigned char)value * (UINTPTR_MAX / 255);
    while ((uintptr_t)byte % sizeof(word) != 0)
      *byte++ = value;
    word *at = (word *)byte;
    size_t words = (end - byte) / sizeof(word);
    for (word *last = at + (words & ~7); at != last; at += 8)
      at[0] = at[1] = at[2] = at[3] = at[4] = at[5] = at[6] = at[7] = pattern;
    for (word *last = at + (words & 7); at != last; ++at)
      *at = pattern;
    byte = (unsigned char *)at;
  }
  while (byte != end)
    *byte++ = value;
  return start;
}
