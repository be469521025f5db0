/* Runs a nest both ways and compares what they write, for -fdspc-verify.
 *
 * The compiler puts a private copy of this file into each object that needs
 * it, so it includes no header. Both forms of the nest call __dspc_verify_store
 * before each store. That keeps the old bytes, so that the optimized run can be
 * undone before the source's loops run. */

typedef __SIZE_TYPE__ size_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef unsigned char byte;

void *calloc(size_t count, size_t size);
void free(void *memory);
_Noreturn void abort(void);

#ifdef __linux__
int *__errno_location(void);
extern void *stderr;
int fputs(const char *text, void *file);
int fflush(void *file);
#define ERRNO (*__errno_location())
#define SAY(text) (fputs(text, stderr), fflush(stderr))
#else
extern _Thread_local int errno;
#define ERRNO errno
#define SAY(text) __builtin_printf("%s", text)
#endif

/* Flags of a nest. */
enum { HAS_THREADS = 1, IGNORES_SIGN_OF_ZERO = 2 };

/* The type of an element is the logarithm of its size, plus this for a float.
 * A byte's tag is 1 + its place in its element + MAX_SIZE * that type. */
enum { FLOAT = 8, MAX_SIZE = 16, BLOCK = 512 };

typedef _Bool Run(void *arguments);

/* What is known of BLOCK bytes of the program's memory. */
typedef struct Block {
  byte *start;
  struct Block *next_in_bucket, *next;
  /* Zero where nothing has been stored. */
  byte tag[BLOCK];
  byte before[BLOCK], optimized[BLOCK];
} Block;

static struct {
  int is_busy, is_locked, flags;
  const char *place;
  Block *blocks, **buckets;
  size_t count, bucket_count;
  /* The element that differs, while the store to it is looked for. */
  byte *culprit, got[MAX_SIZE], wanted[MAX_SIZE];
  int culprit_type;
} nest;

static _Bool try_lock(int *lock) {
#if __CLANG_ATOMIC_INT_LOCK_FREE == 2
  return !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE);
#else
  volatile int *flag = lock;
  return !*flag && (*flag = 1);
#endif
}

static void unlock(int *lock) {
  __atomic_thread_fence(__ATOMIC_RELEASE);
  *(volatile int *)lock = 0;
}

static _Noreturn void stop(const char *message) {
  SAY(nest.place);
  SAY(": dspc: ");
  SAY(message);
  SAY("\n");
  abort();
}

static void *allocate(size_t count, size_t size) {
  int saved = ERRNO;
  void *memory = calloc(count, size);
  if (!memory)
    stop("there is not enough memory to verify this nest");
  ERRNO = saved;
  return memory;
}

static size_t offset_of(const byte *at) { return (uintptr_t)at % BLOCK; }

static Block **bucket_of(const byte *at) {
  uintptr_t number = (uintptr_t)at / BLOCK;
  return &nest.buckets[(number ^ number >> 11) & (nest.bucket_count - 1)];
}

static Block *find_block(const byte *at) {
  Block *block = nest.buckets ? *bucket_of(at) : 0;
  while (block && (uintptr_t)block->start != (uintptr_t)at - offset_of(at))
    block = block->next_in_bucket;
  return block;
}

static void link_block(Block *block) {
  block->next_in_bucket = *bucket_of(block->start);
  *bucket_of(block->start) = block;
}

static Block *add_block(byte *at) {
  if (nest.count++ == nest.bucket_count) {
    free(nest.buckets);
    nest.bucket_count = nest.bucket_count ? 2 * nest.bucket_count : 16;
    nest.buckets = allocate(nest.bucket_count, sizeof *nest.buckets);
    for (Block *old = nest.blocks; old; old = old->next)
      link_block(old);
  }
  Block *block = allocate(1, sizeof *block);
  block->start = (byte *)((uintptr_t)at - offset_of(at));
  block->next = nest.blocks;
  link_block(block);
  return nest.blocks = block;
}

static void drop_blocks(void) {
  while (nest.blocks) {
    Block *block = nest.blocks;
    nest.blocks = block->next;
    free(block);
  }
  free(nest.buckets);
  nest.buckets = 0;
  nest.count = nest.bucket_count = 0;
}

static size_t size_of(int type) { return (size_t)1 << type % FLOAT; }

static _Bool is_number(int type) {
  return type == FLOAT + 2 || type == FLOAT + 3;
}

static double number_in(const byte *bytes, int type) {
  float narrow;
  double wide;
  if (type == FLOAT + 2)
    return __builtin_memcpy(&narrow, bytes, sizeof narrow), narrow;
  return __builtin_memcpy(&wide, bytes, sizeof wide), wide;
}

static void spell(char text[static 80], const byte *bytes, int type) {
  size_t size = size_of(type);
  text += __builtin_sprintf(text, "0x");
  for (size_t i = 0; i < size; i++)
    text += __builtin_sprintf(
        text, "%02x",
        bytes[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? i : size - 1 - i]);
  if (is_number(type))
    __builtin_sprintf(text, " (%.17g)", number_in(bytes, type));
}

static _Noreturn void report(const byte *array, const char *what) {
  char got[80], wanted[80], element[40] = "", message[600];
  spell(got, nest.got, nest.culprit_type);
  spell(wanted, nest.wanted, nest.culprit_type);
  if (array)
    __builtin_sprintf(element, "element %ld of ",
                      (long)((uintptr_t)nest.culprit - (uintptr_t)array) /
                          (long)size_of(nest.culprit_type));
  __builtin_snprintf(message, sizeof message,
                     "the optimized nest gives %s, and the source %s, for %s%s",
                     got, wanted, element, what);
  stop(message);
}

static void note(byte *at, size_t bytes, int type) {
  size_t last = size_of(type) - 1;
  int first_tag = 1 + MAX_SIZE * type;
  for (size_t done = 0; done < bytes;) {
    Block *block = find_block(at + done);
    block = block ? block : add_block(at + done);
    for (size_t i = offset_of(at + done); i < BLOCK && done < bytes;
         i++, done++) {
      if (!block->tag[i])
        block->before[i] = block->optimized[i] = at[done];
      block->tag[i] = (byte)(first_tag + (done & last));
    }
  }
}

/* Comes before a store of `bytes` at `at`, into `array` if that is not null.
 * With a `mask`, only the elements whose byte in it is not zero are stored. */
__attribute__((noinline)) void __dspc_verify_store(byte *at, size_t bytes,
                                                   int type, const byte *mask,
                                                   const byte *array,
                                                   const char *what) {
  size_t step = mask ? size_of(type) : bytes;
  while (nest.flags & HAS_THREADS && !try_lock(&nest.is_locked)) {
  }
  for (size_t done = 0; done < bytes; done += step) {
    if (mask && !*mask++)
      continue;
    if (nest.culprit && (uintptr_t)nest.culprit - (uintptr_t)(at + done) < step)
      report(array, what);
    note(at + done, step, type);
  }
  unlock(&nest.is_locked);
}

/* Comes before a local variable of the nest goes away. */
__attribute__((noinline)) void __dspc_verify_forget(byte *at, size_t bytes) {
  while (nest.flags & HAS_THREADS && !try_lock(&nest.is_locked)) {
  }
  for (size_t done = 0; done < bytes;) {
    Block *block = find_block(at + done);
    for (size_t i = offset_of(at + done); i < BLOCK && done < bytes;
         i++, done++)
      if (block)
        block->tag[i] = 0;
  }
  unlock(&nest.is_locked);
}

/* Puts back the old bytes, and keeps those that were there. */
static void undo(void) {
  for (Block *block = nest.blocks; block; block = block->next)
    for (size_t i = 0; i < BLOCK; i++)
      if (block->tag[i]) {
        block->optimized[i] = block->start[i];
        block->start[i] = block->before[i];
      }
}

/* Whether the element at `at` differs only in what C leaves open. */
static _Bool is_same_number(byte *at, int type) {
  for (size_t i = 0; i < size_of(type); i++) {
    Block *block = find_block(at + i);
    nest.wanted[i] = at[i];
    nest.got[i] = block->optimized[offset_of(at + i)];
  }
  if (!is_number(type))
    return 0;
  double got = number_in(nest.got, type), wanted = number_in(nest.wanted, type);
  return (got != got && wanted != wanted) ||
         (nest.flags & IGNORES_SIGN_OF_ZERO && got == wanted);
}

/* The lowest element that differs; null if none does. */
static byte *find_culprit(void) {
  byte *lowest = 0;
  for (Block *block = nest.blocks; block; block = block->next)
    for (size_t i = 0; i < BLOCK; i++) {
      if (!block->tag[i] || block->optimized[i] == block->start[i])
        continue;
      int type = (block->tag[i] - 1) / MAX_SIZE;
      byte *at = block->start + i - (block->tag[i] - 1) % MAX_SIZE;
      if ((!lowest || (uintptr_t)at < (uintptr_t)lowest) &&
          !is_same_number(at, type))
        lowest = at, nest.culprit_type = type;
    }
  if (lowest)
    is_same_number(lowest, nest.culprit_type);
  return lowest;
}

static void compare(Run *optimized, Run *source, void *arguments, int before) {
  int got = ERRNO;
  undo();
  ERRNO = before;
  source(arguments);
  int wanted = ERRNO;
  if ((nest.culprit = find_culprit())) {
    /* The first store to it knows its name, and ends the program. */
    undo();
    source(arguments);
    undo();
    optimized(arguments);
    report(0, "memory");
  }
  if (got != wanted) {
    nest.culprit_type = __builtin_ctz(sizeof got);
    __builtin_memcpy(nest.got, &got, sizeof got);
    __builtin_memcpy(nest.wanted, &wanted, sizeof wanted);
    report(0, "errno");
  }
}

/* Returns whether the nest has run. It has not if its guard fails, or while
 * another thread or an interrupted one is in a nest of this object. */
__attribute__((noinline)) _Bool __dspc_verify(Run *optimized, Run *source,
                                              void *arguments,
                                              const char *place, int flags) {
  if (!try_lock(&nest.is_busy))
    return 0;
  nest.place = place;
  nest.flags = flags;
  int before = ERRNO;
  _Bool has_run = optimized(arguments);
  if (has_run)
    compare(optimized, source, arguments, before);
  int after = ERRNO;
  drop_blocks();
  ERRNO = after;
  unlock(&nest.is_busy);
  return has_run;
}
