/* What gather.c does, by the core's own loads and stores. Each access to the
   far side costs a turn on the bus, so that side goes by whole words, however
   the near side is aligned. No byte outside the range is touched. */

#include "chip.h"

typedef uintptr_t __attribute__((may_alias)) word;
typedef uintptr_t __attribute__((may_alias, aligned(1))) loose_word;

static size_t misalignment(const char *address) {
  return (uintptr_t)address % sizeof(word);
}

__attribute__((no_builtin)) static dspc_token get(char *near, char *far,
                                                  size_t size) {
  char *end = far + size;
  while (far != end && misalignment(far) != 0)
    *near++ = *far++;
  char *last = far + (end - far) / sizeof(word) * sizeof(word);
  if (misalignment(near) == 0)
#pragma clang loop unroll_count(4)
    for (; far != last; near += sizeof(word), far += sizeof(word))
      *(word *)near = *(word *)far;
  for (; far != last; near += sizeof(word), far += sizeof(word))
    *(loose_word *)near = *(word *)far;
  while (far != end)
    *near++ = *far++;
  return 0;
}

__attribute__((no_builtin)) static dspc_token put(char *near, char *far,
                                                  size_t size) {
  char *end = far + size;
  while (far != end && misalignment(far) != 0)
    *far++ = *near++;
  char *last = far + (end - far) / sizeof(word) * sizeof(word);
  if (misalignment(near) == 0)
#pragma clang loop unroll_count(4)
    for (; far != last; near += sizeof(word), far += sizeof(word))
      *(word *)far = *(word *)near;
  for (; far != last; near += sizeof(word), far += sizeof(word))
    *(word *)far = *(loose_word *)near;
  while (far != end)
    *far++ = *near++;
  return 0;
}

void dspc_copy_in(char *to, char *first, size_t piece_size, size_t offset,
                  size_t size) {
  move_by_piece(get, to, first, piece_size, offset, size);
}

void dspc_copy_out(char *from, char *first, size_t piece_size, size_t offset,
                   size_t size) {
  move_by_piece(put, from, first, piece_size, offset, size);
}
