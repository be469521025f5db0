// Makes AddressSanitizer refuse every access to a program's arrays that its
// source does not make. A build with TRACE and clang's trace of loads and
// stores writes down, for each call, which words are touched. A build with the
// sanitizer reads that from the same file, WATCH_FILE, and poisons the others.

#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WATCH(room, call)                                                      \
  do {                                                                         \
    startWatch(room, sizeof room);                                             \
    call;                                                                      \
    endWatch();                                                                \
  } while (0)
#define UNSEEN __attribute__((optnone, noinline, no_sanitize("coverage")))

// A load of every second to fourth element may read those in between.
enum { Word = 8, MaxGap = 3 };

static char *watched, touched[1 << 18];
static size_t words;
static FILE *record;

#ifdef TRACE
UNSEEN static void touch(const void *address, size_t size) {
  size_t offset = (uintptr_t)address - (uintptr_t)watched;
  if (watched && size != 0 && offset < words * Word)
    memset(touched + offset / Word, 1,
           (offset + size - 1) / Word - offset / Word + 1);
}

#define CALLBACKS(size)                                                        \
  UNSEEN void __sanitizer_cov_load##size(void *at) { touch(at, size); }        \
  UNSEEN void __sanitizer_cov_store##size(void *at) { touch(at, size); }
CALLBACKS(1)
CALLBACKS(2)
CALLBACKS(4)
CALLBACKS(8)

UNSEEN static void startWatch(void *room, size_t size) {
  record = record ? record : fopen(WATCH_FILE, "w");
  words = size / Word;
  memset(touched, 0, words);
  watched = room;
}

UNSEEN static void endWatch(void) {
  watched = NULL;
  for (size_t word = 0, last = 0; word < words; word++)
    if (touched[word]) {
      if (word - last <= MaxGap + 1)
        memset(touched + last, 1, word - last);
      last = word;
    }
  fwrite(touched, 1, words, record);
}

#define memset(to, byte, size) (touch(to, size), memset(to, byte, size))
#define memmove(to, from, size)                                                \
  (touch(to, size), touch(from, size), memmove(to, from, size))
#else
UNSEEN static void startWatch(void *room, size_t size) {
  record = record ? record : fopen(WATCH_FILE, "r");
  watched = room;
  words = size / Word;
  if (!record || fread(touched, 1, words, record) != words)
    abort();
  for (size_t word = 0; word < words; word++)
    if (!touched[word])
      __asan_poison_memory_region(watched + word * Word, Word);
}

UNSEEN static void endWatch(void) {
  __asan_unpoison_memory_region(watched, words * Word);
}
#endif
