// Which calls get a clone, and what the remarks say.
// RUN: dspc -O2 -c %s -o %t.o -Rpass=dspc -Rpass-missed=dspc 2>&1 \
// RUN:   | grep 'remark:.*clon' | sort -t: -k2,2n -s > %t.txt
// RUN: FileCheck %s --implicit-check-not=remark: < %t.txt

// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS
// SYMBOLS-NOT: {{ }}leaf{{$}}
// SYMBOLS: t leaf_14
// SYMBOLS-NOT: {{ }}middle{{$}}
// SYMBOLS: t middle_7
// SYMBOLS: t taken_3.{{[0-9]+$}}

#define KEEP __attribute__((noinline))
void use(int);
#define LOOP(n)                                                                \
  for (int i = 0; i < (n); i++)                                                \
  use(i)

// Constants go down a chain, also through a function that clang inlines.
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloning 'leaf' {{adds|saves}} {{[0-9]+}} operations; the original is removed
KEEP static void leaf(int n) { LOOP(n); }
// CHECK: :[[@LINE+2]]:{{.*}}remark: cloning 'middle'
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'leaf(14)' as 'leaf_14' for 1 call: {{[0-9]+}} operations, where the original has {{[0-9]+}}
KEEP static void middle(int n) { leaf(2 * n); }
// CHECK: :[[@LINE+2]]:{{.*}}remark: cloning 'wrapper'
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'middle(7)' as 'middle_7'
static void wrapper(int n) { middle(n + 1); }
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'wrapper(6)' as 'wrapper_6'
void chain(void) { wrapper(6); }

// A constant that settles nothing is bound only if the calls agree on it.
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloning 'fill' adds {{[0-9]+}} operations; the original stays
KEEP void fill(int *x, int n, int value) {
  for (int i = 0; i < n; i++)
    x[i] = value;
}
void fills(int *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'fill(_, 40, _)' as 'fill_40' for 2 calls
  fill(x, 40, 1);
  fill(x, 40, 2);
  // CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'fill(_, 50, 3)' as 'fill_50_3' for 1 call
  fill(x, 50, 3);
  fill(x, n, 4);
}

// Null pointers and floating-point numbers decide branches too.
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloning 'options'
KEEP void options(int *count, double gain, unsigned char level) {
  if (count || gain > 0)
    use(level);
}
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'options(NULL, -2.5, 200)' as 'options_null_m2p5_200'
void defaults(void) { options(0, -2.5, 200); }

// The program's own symbol keeps its name.
void taken_3(void);
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloning 'taken'
KEEP void taken(int n) { LOOP(n); }
// CHECK: :[[@LINE+1]]:{{.*}}remark: cloned 'taken(3)' as 'taken_3.{{[0-9]+}}'
void clash(void) { taken(3), taken_3(); }

// Clang inlines this one with its constants.
static void small(int n) { LOOP(n); }
void inlined(void) { small(30), small(40); }

KEEP void rare(int n) { LOOP(n); }
// CHECK: :[[@LINE+1]]:{{.*}}remark: 'rare(3)' not cloned: fewer than 50% of the 3 calls pass constants there; lower --specialize-min-share
void mostly_variable(int n) { rare(3), rare(n), rare(n + 1); }

__attribute__((weak)) void weak(int n) { LOOP(n); }
KEEP void labels(int n) {
  static void *const targets[] = {&&even, &&odd};
  LOOP(n);
  goto *targets[n & 1];
even:
  use(0);
odd:
  use(1);
}
KEEP void assembly(int n) {
  LOOP(n);
  __asm__ volatile("only_once:");
}
KEEP void tail(int n) {
  LOOP(n);
  __attribute__((musttail)) return use(n);
}
void unsafe(void) {
  // CHECK: :[[@LINE+1]]:{{.*}}remark: 'weak(3)' not cloned: the linker may replace it
  weak(3);
  // CHECK: :[[@LINE+1]]:{{.*}}remark: 'labels(3)' not cloned: it takes the address of a label
  labels(3);
  // CHECK: :[[@LINE+1]]:{{.*}}remark: 'assembly(3)' not cloned: its inline assembly may define symbols
  assembly(3);
  // CHECK: :[[@LINE+1]]:{{.*}}remark: 'tail(3)' not cloned: its musttail call
  tail(3);
}

// The source has asked that each of these calls stay as it is.
KEEP __attribute__((dspc_off)) void off(int n) { LOOP(n); }
__attribute__((optnone)) void plain(int n) { LOOP(n); }
KEEP __attribute__((minsize)) void tiny(int n) { LOOP(n); }
KEEP void willing(int n) { LOOP(n); }
__attribute__((dspc_off)) void caller_off(void) { willing(3); }
void asked(int n) {
  off(3), plain(3), tiny(3);
#pragma dspc off
  while (n--)
    willing(4);
  __attribute__((musttail)) return willing(5);
}
