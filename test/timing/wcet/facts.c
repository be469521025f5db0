// RUN: dspc -O2 -w --machine=mcu-rv32 %s -o %t
// DEFINE: %{wcet} = dspc-wcet --machine=mcu-rv32 %t
// DEFINE: %{all} = --entry=searches,cleared,restricted,never_reached
// RUN: %within 1.2 mcu-rv32 %s %{all} --flags='-O2 -w'
// RUN: %within 1.3 exposed-rv32e %s %{all} --flags='-O3 -w'
// RUN: %within 2.1 cached-rv32 %s %{all} --flags='-O0 -w'

#define APART __attribute__((noinline))
volatile int sink;
char text[100] = "abcdefghijklmnopqrstuvwxyz0123456789abcd",
     *somewhere = text + 50;
int length = 50, depth = 12, flag;

// The pragma names the entry, and the report names the pragma.
// RUN: %{wcet} | FileCheck %s --check-prefix=SEARCH
// SEARCH: searches takes at most
// SEARCH: 40 facts.c:[[#]] at searches+{{.*}}: pragma at facts.c:[[@LINE+3]]
void _Pragma("entrypoint")
searches(void) {
  _Pragma("loopbound min 0 max 40")
  for (char *p = text; *p; p++)
    sink = *p;
}

// A call of memset in its place would have lost the bound.
APART void cleared(void) {
  char *p = somewhere;
  _Pragma("loopbound min 0 max 50")
  for (int i = 0, n = length; i < n; i++)
    p[i] = 0;
}

APART static int down(int n) {
  if (n > 1)
    sink = down(n - 1);
  return n;
}
APART void restricted(void) {
  _Pragma("marker top")
  sink = down(depth);
  _Pragma("flowrestriction 1*down <= 12*top")
}

// Only the analyser sees that the count is 70.
// RUN: not %{wcet} --entry=too_low 2>&1 | FileCheck %s --check-prefix=LOW
// LOW: facts.c:[[@LINE+2]]: error: the 'loopbound' of 5 is too low
APART static void counts(void) {
  _Pragma("loopbound min 1 max 5")
  for (int i = 0; i < flag; i++)
    sink = i;
}
APART void too_low(void) {
  flag = 70;
  counts();
  flag = 0;
}

// Only `max 0` says that a loop is never reached.
APART void never_reached(void) {
  for (int i = 0; i < 50; i++)
    sink = i;
  if (flag) {
    _Pragma("loopbound min 0 max 0")
    do
      sink = 1;
    while (sink);
  }
}

// RUN: not %{wcet} --entry=overruled 2> %t.err && FileCheck %s --check-prefix=RULED < %t.err
// RUN: sed -n 's/.*annotation file: //p' %t.err > %t.txt && %{wcet} --entry=overruled --annotations=%t.txt
// RULED: facts.c:[[@LINE+8]]: error: this flow restriction is false: its left side is at least 9, and its right side at most 4
APART void overruled(void) {
  _Pragma("marker once")
  sink = 0;
  for (int i = 0; i < 9; i++) {
    _Pragma("marker each")
    sink = i;
  }
  _Pragma("flowrestriction 1*each <= 4*once")
}

int main(int argc, char **argv) {
  searches();
  cleared();
  restricted();
  too_low();
  never_reached();
  if (argc > 9)
    overruled();
}
