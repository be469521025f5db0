// With counts this large, a solver in floating point falls short of the run's
// 8,066,141,525 cycles for the arguments 50, 190015 and 11.
// RUN: dspc -O0 --machine=cached-rv32 %s -o %t
// RUN: grep -n '{ /[/] at most' %s | sed 's/:.*at most/ max/; s/^/loop solver-rounding.c:/' > %t.txt
// RUN: dspc-wcet --machine=cached-rv32 %t --entry=task --annotations=%t.txt | FileCheck %s
// CHECK: task takes at most 8066141{{5[3-9].|6..}} cycles

volatile unsigned sink;
__attribute__((noinline)) void task(unsigned a, unsigned b, unsigned c,
                                    unsigned d) {
#pragma nounroll
  for (unsigned i = a; i; i--) { // at most 50
    if (i & d)
      sink = d / i;
#pragma nounroll
    for (unsigned j = b; j; j--) { // at most 190015
      if (j & d)
        sink = d / j;
#pragma nounroll
      for (unsigned k = c; k; k--) { // at most 11
        if (k & d)
          sink = d / k;
      }
    }
  }
}
int atoi(const char *);
volatile unsigned mask = -1;
int main(int argc, char **argv) {
  task(atoi(argv[1]), atoi(argv[2]), atoi(argv[3]), mask);
}
