/* The routines that the compiler calls by itself. picolibc's memset computes a
   jump into a row of stores, which NOPs would falsify, and its other loops run
   until two pointers meet. Here each loop has a count that follows from the
   size alone, so dspc-wcet bounds it wherever the pointers lead. */

#include <stdint.h>
#include <string.h>

/* A program may have its own. */
#define ROUTINE __attribute__((weak, no_builtin))
#define TIMES(count)                                                           \
  _Pragma("clang loop unroll(disable)") for (size_t left = (count); left != 0; \
                                             --left)

typedef uintptr_t __attribute__((may_alias)) word;
enum { WORD = sizeof(word), WORD_BITS = 8 * WORD };

static size_t bytes_to_word(const void *address) {
  return -(uintptr_t)address % WORD;
}

/* Without a product, whose latency a machine file need not give. */
static word repeated(unsigned char byte) {
  word pattern = byte;
  for (unsigned bits = 8; bits < WORD_BITS; bits *= 2) {
    word shifted = pattern << bits;
    __asm__("" : "+r"(shifted));
    pattern |= shifted;
  }
  return pattern;
}

ROUTINE void *memset(void *start, int value, size_t size) {
  unsigned char *byte = start;
  if (size >= 2 * WORD) {
    word pattern = repeated(value);
    size_t head = bytes_to_word(byte);
    TIMES(head) { *byte++ = value; }
    size -= head;
    word *at = (word *)byte;
    TIMES(size / WORD / 8) {
      at[0] = at[1] = at[2] = at[3] = at[4] = at[5] = at[6] = at[7] = pattern;
      at += 8;
    }
    TIMES(size / WORD % 8) { *at++ = pattern; }
    byte = (unsigned char *)at;
    size %= WORD;
  }
  TIMES(size) { *byte++ = value; }
  return start;
}

/* Both are aligned. Loads come first, so that none is waited for. */
static void copy_words(word *to, const word *from, size_t count) {
  TIMES(count / 4) {
    word a = from[0], b = from[1], c = from[2], d = from[3];
    to[0] = a;
    to[1] = b;
    to[2] = c;
    to[3] = d;
    to += 4;
    from += 4;
  }
  TIMES(count % 4) { *to++ = *from++; }
}

/* Only `to` is aligned. It reads up to a word's bytes more than it writes. */
static void copy_shifted(word *to, const unsigned char *from, size_t count) {
  size_t head = bytes_to_word(from), shift = 0;
  word low = 0;
  TIMES(head) {
    low |= (word)*from++ << shift;
    shift += 8;
  }
  const word *next = (const word *)from;
  TIMES(count) {
    word high = *next++;
    *to++ = low | high << shift;
    low = high >> (WORD_BITS - shift);
  }
}

ROUTINE void *memcpy(void *restrict start, const void *restrict source,
                     size_t size) {
  unsigned char *to = start;
  const unsigned char *from = source;
  if (size >= 2 * WORD) {
    size_t head = bytes_to_word(to);
    TIMES(head) { *to++ = *from++; }
    size -= head;
    size_t words = size / WORD;
    size %= WORD;
    if (bytes_to_word(from) == 0) {
      copy_words((word *)to, (const word *)from, words);
    } else {
      copy_shifted((word *)to, from, --words);
      size += WORD;
    }
    to += words * WORD;
    from += words * WORD;
  }
  TIMES(size) { *to++ = *from++; }
  return start;
}

ROUTINE int memcmp(const void *left_start, const void *right_start,
                   size_t size) {
  const unsigned char *a = left_start, *b = right_start;
  TIMES(size) {
    if (*a != *b)
      return *a - *b;
    ++a;
    ++b;
  }
  return 0;
}
