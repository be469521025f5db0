// Each source loop has one entry, however many copies of it there are.
// RUN: dspc -O2 -c %s -o %t.o --scop-report=%t.json
// RUN: %python %S/Inputs/show.py %t.json | FileCheck %s --implicit-check-not=loops.c

#define KEEP __attribute__((noinline))
int table[64];
void opaque(int);

void plain(void) {
  // CHECK: loops.c:[[@LINE+1]]:3 plain exact versioned={{.*}} polly=True []
  for (int i = 0; i < 64; i++)
    table[i] = i;
}

void overlapping(int n, float *y, const float *x) {
  // CHECK: loops.c:[[@LINE+1]]:3 overlapping exact versioned=True polly=True []
  for (int i = 0; i < n; i++)
    y[i] += x[i];
}

void calling(int n) {
  // CHECK: loops.c:[[@LINE+1]]:3 calling rejected versioned=False polly=False [('call', "{{.*}}'opaque'
  for (int i = 0; i < n; i++)
    opaque(i);
}

void polling(int n, volatile int *status) {
  // CHECK: loops.c:[[@LINE+1]]:3 polling rejected {{.*}}('unsupported', "{{.*}}'status[i]'
  for (int i = 0; i < n; i++)
    status[i] = 0;
}

// Polly sees no clones. The loop is filed under the source's function, and the
// one that no clone keeps is still listed.
KEEP static void cloned(int *x, int n, int shift, int clear) {
  // CHECK: loops.c:[[@LINE+1]]:3 cloned exact versioned={{.*}} polly=False []
  for (int i = 0; i < n; i++)
    x[i / shift]++;
  if (clear)
    // CHECK: loops.c:[[@LINE+1]]:5 cloned rejected {{.*}} polly=True {{.*}}once constants are folded
    for (int i = 0; i < n; i++)
      x[i] = 0;
}
void cloning(int *x) { cloned(x, 40, 1, 0), cloned(x, 50, 2, 0); }

void entered(int *x, int i, int n) {
  if (n & 1)
    goto middle;
  // CHECK: loops.c:[[@LINE+1]]:3 entered rejected {{.*}} polly=False [('control-flow', 'a goto or a case label jumps into it
  for (; i < n; i++) {
    x[i] = 0;
  middle:
    x[i]++;
  }
}

// CHECK: summary {"loops": 7, "exact": 3, "approximated": 0, "rejected": 4, "polly": 3,
// CHECK-SAME: "blockers": {"non-affine": 0, "aliasing": 0, "call": 1, "induction": 0, "control-flow": 1, "unsupported": 2}}
