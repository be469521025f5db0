// DEFINE: %{compile} = dspc --machine=%S/Inputs/plain.yaml -O2 -ffp-contract=off -S %s
// RUN: %{compile} -o - | FileCheck %s --check-prefixes=CHECK,SCHEDULED
// RUN: %{compile} -fsched-delay=pad -o - | FileCheck %s --check-prefixes=CHECK,PADDED
// RUN: %{compile} -fno-sched-delay -o - | not grep nop
// RUN: %{compile} -fsched-verbose=1 -o %t 2>&1 | FileCheck %s --check-prefix=COUNTS \
// RUN:   --implicit-check-not='slot 0'
// RUN: %{compile} -fsched-verbose=2 -o %t 2>&1 | FileCheck %s --check-prefix=SLOTS \
// RUN:   --implicit-check-not=ready: --implicit-check-not=before
// RUN: %{compile} -fsched-verbose=4 -o %t 2>&1 | FileCheck %s --check-prefix=ALL

// COUNTS: interleaves: 21 instructions, 0 NOPs for hazards, 0 NOPs in delay
// COUNTS: keeps_order: 5 instructions, 4 NOPs for hazards
// SLOTS: interleaves, %bb.0, after register allocation:
// SLOTS-NEXT: slot 0: #{{[0-9]+}} {{.*}} = FLW
// ALL: interleaves, %bb.0, before register allocation:
// ALL-NEXT: ready: #

// Five chains hide each other's latencies.
// CHECK-LABEL: interleaves:
// SCHEDULED-NOT: nop
// SCHEDULED-COUNT-5: fadd.s
// SCHEDULED-NOT: nop
// PADDED: nop # waits for
// CHECK: ret
void interleaves(float *restrict out, const float *restrict in, float gain) {
  out[0] = (in[0] + gain) * in[0];
  out[1] = (in[1] + gain) * in[1];
  out[2] = (in[2] + gain) * in[2];
  out[3] = (in[3] + gain) * in[3];
  out[4] = (in[4] + gain) * in[4];
}

// Volatile accesses stay in their order, whatever that costs.
// CHECK-LABEL: keeps_order:
// CHECK:      lw [[FIRST:a[0-9]]], 0(a1)
// CHECK-NEXT: nop # waits for lw [[FIRST]], 0(a1)
// CHECK-NEXT: nop # waits for lw [[FIRST]], 0(a1)
// CHECK-NEXT: sw [[FIRST]], 0(a0)
// CHECK-NEXT: lw {{a[0-9]}}, 4(a1)
void keeps_order(volatile int *restrict out, volatile int *restrict in) {
  out[0] = in[0];
  out[1] = in[1];
}

// Inline assembly is padded inside, and towards the code around it.
// CHECK-LABEL: inline_assembly:
// CHECK:      lw [[VALUE:a[0-9]]], 0(a0)
// CHECK-COUNT-2: nop # waits for lw
// CHECK-NEXT: mul [[VALUE]]
// CHECK-COUNT-3: nop # waits for mul
// CHECK:      addi a0, [[VALUE]], 1
int inline_assembly(const int *from) {
  int value;
  __asm__("lw %0, 0(%1); mul %0, %0, %0" : "=r"(value) : "r"(from), "m"(*from));
  return value + 1;
}
