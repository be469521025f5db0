// A store through an unknown pointer may change a local array, but not the
// registers that are spilled beside it.
// RUN: %within 1.1 mcu-rv32 %s --entry=spilled,overwritten
// RUN: %within 1.1 exposed-rv64 %s --entry=spilled,overwritten

#define APART __attribute__((noinline))
volatile int sink;
unsigned input, length = 63, *volatile somewhere, *anywhere = &input;

APART static void spend(unsigned n) {
  for (unsigned i = 0; i < n; i++)
    sink = i;
}

APART static void publish(unsigned *local) { somewhere = local; }

APART void spilled(void) {
  unsigned local[4], count = 500 + (length & 63);
  // It is computed here, and has to wait in the frame.
  __asm__ volatile("" : "+r"(count));
  publish(local);
  __asm__ volatile("sw zero, 0(%0)"
                   :
                   : "r"(anywhere)
                   : "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a1", "a2",
                     "a3", "a4", "a5", "a6", "a7", "s0", "s1", "s2", "s3", "s4",
                     "s5", "s6", "s7", "s8", "s9", "s10", "s11", "memory");
  spend(count);
}

APART void overwritten(void) {
  unsigned local[4] = {1, 1, 1, 1};
  publish(local);
  somewhere[input & 3] = 255;
  spend(local[0] & 255);
}

int main(void) {
  overwritten();
  spilled();
}
