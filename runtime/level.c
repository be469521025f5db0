// Says which of the levels in machines/Levels.h this x86-64 processor has, and
// its system keeps the registers of.

#include <cpuid.h>

enum { Sse2, Avx2, Avx512 };
/// The states of registers that a switch of threads must save for each.
enum { Avx2States = 0x06, Avx512States = 0xe6 };

/// The level and 1, or 0 while it is not known.
static int known;

__attribute__((noinline, cold, preserve_most)) static int findLevel(void) {
  const unsigned avx = bit_OSXSAVE | bit_AVX,
                 avx512 =
                     bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ;
  unsigned eax, ebx, ecx, edx, states;
  int level = Sse2;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & avx) == avx &&
      __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_AVX2)) {
    __asm__ volatile("xgetbv" : "=a"(states), "=d"(edx) : "c"(0));
    if ((states & Avx2States) == Avx2States)
      level = Avx2;
    if ((states & Avx512States) == Avx512States && (ebx & avx512) == avx512)
      level = Avx512;
  }
  __atomic_store_n(&known, level + 1, __ATOMIC_RELAXED);
  return level;
}

__attribute__((always_inline)) int __dspc_level(void) {
  int level = __atomic_load_n(&known, __ATOMIC_RELAXED);
  return __builtin_expect(level != 0, 1) ? level - 1 : findLevel();
}
