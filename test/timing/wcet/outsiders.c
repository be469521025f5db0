// What a volatile load may bring, and what it leaves known.
// RUN: %within 1.1 mcu-rv32 %s --entry=private_local
// RUN: %within 1.1 mcu-rv32 %s --entry=private_local --flags=-O0
// RUN: dspc -O2 --machine=mcu-rv32 %s -o %t
// DEFINE: %{wcet} = dspc-wcet --machine=mcu-rv32 %t

// RUN: not %{wcet} --entry=shared_local 2>&1 | FileCheck %s
// RUN: not %{wcet} --entry=copied 2>&1 | FileCheck %s
// RUN: not %{wcet} --entry=by_assembly 2>&1 | FileCheck %s
// RUN: not %{wcet} --entry=behind_barrier 2>&1 | FileCheck %s
// RUN: not %{wcet} --entry=behind_flag 2>&1 | FileCheck %s --check-prefixes=HINT,CHECK
// HINT: warning: {{.*}} as perhaps is_ready, the annotation 'stable NAME'
// CHECK: error: this loop has no bound

// RUN: echo 'stable is_ready' > %t.txt && %{wcet} --entry=behind_flag --annotations=%t.txt
// RUN: echo 'stable length' > %t.txt && %{wcet} --entry=behind_flag --annotations=%t.txt
// RUN: echo 'stable shared_local' > %t.txt && %{wcet} --entry=shared_local --annotations=%t.txt
// RUN: echo 'STABLE *' > %t.txt && %{wcet} --entry=by_assembly --annotations=%t.txt

#define APART __attribute__((noinline, used, retain))
volatile int sink, is_ready, *watched;
int length;

APART static void spend(int count) {
  for (int i = 0; i < count; i++)
    sink = i;
}
APART static void spend_length(void) { spend(length); }

APART void private_local(void) {
  volatile int count = 300;
  sink = is_ready;
  spend(count);
}

APART void shared_local(void) {
  volatile int count = 3;
  watched = &count;
  spend(count);
}

struct Settings {
  int count, others[20];
};
const volatile struct Settings settings = {3};
APART void apply(const struct Settings *some) { spend(some->count); }

APART void copied(void) {
  struct Settings copy = settings;
  apply(&copy);
}

APART void by_assembly(void) {
  int count;
  length = 3;
  __asm__("lw %0, %1" : "=r"(count) : "m"(length));
  spend(count);
}

// A handler may have filled in the length.
APART void behind_flag(void) {
  length = 3;
  if (is_ready)
    spend_length();
}

APART void behind_barrier(void) {
  length = 3;
  __asm__ volatile("" : : : "memory");
  spend_length();
}

int main(void) { private_local(); }
