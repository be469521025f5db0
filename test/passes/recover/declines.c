// These loops are left as they are, and each remark says why.
// RUN: dspc -O3 -fdspc-force -Rpass-missed=dspc -Xclang -verify --emit=affine %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=.nest
// CHECK: llvm.func @read_port

// Each volatile access must happen, and in its order.
void read_port(int n, int *samples, volatile int *port) {
  // expected-remark@+1 {{it accesses '*port', which is volatile}}
  for (int i = 0; i < n; i++)
    samples[i] = *port;
}

void report(int);

// The callee may read or write anything.
void unknown_call(int n, int *a) {
  // expected-remark@+1 {{it calls 'report', which may have side effects}}
  for (int i = 0; i < n; i++)
    report(a[i]++);
}

static void report_twice(int x) {
  report(x);
  report(x);
}

// Inlining a helper shows the call inside it.
void unknown_call_in_helper(int n, int *a) {
  // expected-remark@+1 {{it calls 'report', which may have side effects}}
  for (int i = 0; i < n; i++)
    report_twice(a[i]++);
}

// Here the callee is not even known.
void indirect_call(int n, int *a, int (*f)(int)) {
  // expected-remark@+1 {{it calls 'f' through a pointer}}
  for (int i = 0; i < n; i++)
    a[i] = f(a[i]);
}

// Another thread may be watching.
void atomic_counters(int n, _Atomic int *counters) {
  // expected-remark@+1 {{it has an atomic operation}}
  for (int i = 0; i < n; i++)
    counters[i]++;
}

struct node {
  struct node *next;
  int value;
};

// Only walking a list tells its length.
void linked_list(struct node *node) {
  // expected-remark@+1 {{ends on the data in 'node->next'}}
  for (; node; node = node->next)
    node->value++;
}
