/* What compilers call for an atomic operation that has no instruction: without
   the A extension, or on more bytes than a register has. The link defines
   DSPC_SHARED if other cores may use atomics too. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Compilers know these names, and let nobody define them in C. */
#define ENTRY(result, name, ...)                                               \
  __attribute__((weak)) result dspc_##name(__VA_ARGS__) __asm__(               \
      "__atomic_" #name);                                                      \
  result dspc_##name(__VA_ARGS__)

/* One instruction moves these on any core. Without the A extension, the link
   says so to clang. */
#define NATIVE_ACCESSES(size, T)                                               \
  ENTRY(T, load_##size, const T *at, int order) {                              \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                              \
  }                                                                            \
  ENTRY(void, store_##size, T *at, T value, int order) {                       \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                             \
  }

NATIVE_ACCESSES(1, uint8_t)
NATIVE_ACCESSES(2, uint16_t)
NATIVE_ACCESSES(4, uint32_t)
#if __riscv_xlen == 64
NATIVE_ACCESSES(8, uint64_t)
#endif

#if !DSPC_SHARED || defined(__riscv_atomic)

#if DSPC_SHARED
static int is_locked;
#endif

/* Keeps out interrupts, of which a core without CSRs has none, and other cores.
   Returns what `leave` needs. */
static uintptr_t enter(void) {
  uintptr_t status = 0;
#if DSPC_HAS_CSRS
  __asm__ volatile(".option push\n"
                   ".option arch, +zicsr\n"
                   "csrrci %0, mstatus, 8\n"
                   ".option pop"
                   : "=r"(status));
#endif
#if DSPC_SHARED
  while (__atomic_exchange_n(&is_locked, 1, __ATOMIC_ACQUIRE))
    continue;
#endif
  __asm__ volatile("fence rw, rw" : : : "memory");
  return status;
}

static void leave(uintptr_t status) {
  __asm__ volatile("fence rw, rw" : : : "memory");
#if DSPC_SHARED
  __atomic_store_n(&is_locked, 0, __ATOMIC_RELEASE);
#endif
#if DSPC_HAS_CSRS
  __asm__ volatile(".option push\n"
                   ".option arch, +zicsr\n"
                   "csrs mstatus, %0\n"
                   ".option pop"
                   :
                   : "r"(status & 8)
                   : "memory");
#endif
}

#define ALONE(...)                                                             \
  uintptr_t status = enter();                                                  \
  __VA_ARGS__;                                                                 \
  leave(status)

#define LOCKED_UPDATE(name, size, T, builtin, updated)                         \
  ENTRY(T, name##_##size, T *at, T value, int order) {                         \
    ALONE(T old = *at; *at = updated);                                         \
    return old;                                                                \
  }
#define LOCKED_SWAP(size, T)                                                   \
  ENTRY(bool, compare_exchange_##size, T *at, T *expected, T value) {          \
    ALONE(T old = *at; if (old == *expected) *at = value);                     \
    bool is_done = old == *expected;                                           \
    *expected = old;                                                           \
    return is_done;                                                            \
  }

/* For objects that were compiled for less than the machine has. */
#define NATIVE_UPDATE(name, size, T, builtin, updated)                         \
  ENTRY(T, name##_##size, T *at, T value, int order) {                         \
    return __atomic_##builtin(at, value, __ATOMIC_SEQ_CST);                    \
  }
#define NATIVE_SWAP(size, T)                                                   \
  ENTRY(bool, compare_exchange_##size, T *at, T *expected, T value) {          \
    return __atomic_compare_exchange_n(at, expected, value, false,             \
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);    \
  }

/* GCC's older built-in functions call these. */
#define SYNC(result, name, size, body, ...)                                    \
  __attribute__((weak)) result dspc_sync_##name##_##size(__VA_ARGS__) __asm__( \
      "__sync_" #name "_" #size);                                              \
  result dspc_sync_##name##_##size(__VA_ARGS__) { return body; }
#define SYNC_UPDATE(name, like, size, T)                                       \
  SYNC(T, name, size, dspc_##like##_##size(at, value, 0), T *at, T value)
#define SYNC_UPDATES(size, T)                                                  \
  SYNC_UPDATE(lock_test_and_set, exchange, size, T)                            \
  SYNC_UPDATE(fetch_and_add, fetch_add, size, T)                               \
  SYNC_UPDATE(fetch_and_sub, fetch_sub, size, T)                               \
  SYNC_UPDATE(fetch_and_and, fetch_and, size, T)                               \
  SYNC_UPDATE(fetch_and_or, fetch_or, size, T)                                 \
  SYNC_UPDATE(fetch_and_xor, fetch_xor, size, T)                               \
  SYNC_UPDATE(fetch_and_nand, fetch_nand, size, T)                             \
  SYNC(T, add_and_fetch, size, dspc_fetch_add_##size(at, value, 0) + value,    \
       T * at, T value)                                                        \
  SYNC(T, sub_and_fetch, size, dspc_fetch_sub_##size(at, value, 0) - value,    \
       T * at, T value)                                                        \
  SYNC(T, and_and_fetch, size, dspc_fetch_and_##size(at, value, 0) & value,    \
       T * at, T value)                                                        \
  SYNC(T, or_and_fetch, size, dspc_fetch_or_##size(at, value, 0) | value,      \
       T * at, T value)                                                        \
  SYNC(T, xor_and_fetch, size, dspc_fetch_xor_##size(at, value, 0) ^ value,    \
       T * at, T value)                                                        \
  SYNC(T, nand_and_fetch, size,                                                \
       ~(dspc_fetch_nand_##size(at, value, 0) & value), T *at, T value)        \
  SYNC(bool, bool_compare_and_swap, size,                                      \
       dspc_compare_exchange_##size(at, &old, value), T *at, T old, T value)   \
  SYNC(T, val_compare_and_swap, size,                                          \
       (dspc_compare_exchange_##size(at, &old, value), old), T *at, T old,     \
       T value)

#define UPDATES(how, size, T)                                                  \
  how##_UPDATE(exchange, size, T, exchange_n, value)                           \
      how##_UPDATE(fetch_add, size, T, fetch_add, old + value)                 \
          how##_UPDATE(fetch_sub, size, T, fetch_sub, old - value)             \
              how##_UPDATE(fetch_and, size, T, fetch_and, old &value)          \
                  how##_UPDATE(fetch_or, size, T, fetch_or, old | value)       \
                      how##_UPDATE(fetch_xor, size, T, fetch_xor, old ^ value) \
                          how##_UPDATE(fetch_nand, size, T, fetch_nand,        \
                                       ~(old & value)) how##_SWAP(size, T)     \
                              SYNC_UPDATES(size, T)

#ifdef __riscv_atomic
UPDATES(NATIVE, 1, uint8_t)
UPDATES(NATIVE, 2, uint16_t)
UPDATES(NATIVE, 4, uint32_t)
#else
UPDATES(LOCKED, 1, uint8_t)
UPDATES(LOCKED, 2, uint16_t)
UPDATES(LOCKED, 4, uint32_t)
#endif
#if defined(__riscv_atomic) && __riscv_xlen == 64
UPDATES(NATIVE, 8, uint64_t)
#else
UPDATES(LOCKED, 8, uint64_t)
#endif

#define LOCKED_ACCESSES(size, T)                                               \
  ENTRY(T, load_##size, const T *at, int order) {                              \
    ALONE(T value = *at);                                                      \
    return value;                                                              \
  }                                                                            \
  ENTRY(void, store_##size, T *at, T value, int order) { ALONE(*at = value); }

#if __riscv_xlen == 32
LOCKED_ACCESSES(8, uint64_t)
#else
LOCKED_ACCESSES(16, unsigned __int128)
UPDATES(LOCKED, 16, unsigned __int128)
#endif

ENTRY(void, load, size_t size, const void *at, void *value, int order) {
  ALONE(memcpy(value, at, size));
}
ENTRY(void, store, size_t size, void *at, const void *value, int order) {
  ALONE(memcpy(at, value, size));
}
ENTRY(void, exchange, size_t size, char *at, const char *value, char *old) {
  ALONE(for (size_t i = 0; i < size; ++i) {
    char byte = at[i];
    at[i] = value[i];
    old[i] = byte;
  });
}
ENTRY(bool, compare_exchange, size_t size, void *at, void *expected,
      const void *value) {
  ALONE(bool is_done = memcmp(at, expected, size) == 0;
        memcpy(is_done ? at : expected, is_done ? value : at, size));
  return is_done;
}
#endif

ENTRY(bool, is_lock_free, size_t size, const void *at) {
#ifdef __riscv_atomic
  return size <= sizeof at && (size & (size - 1)) == 0 &&
         ((uintptr_t)at & (size - 1)) == 0;
#else
  return false;
#endif
}
