// The record holds both kinds of remark, in the source's names and under the
// source's functions, although no -Rpass asks for them.
// RUN: dspc -O3 -march=x86-64-v3 -c %s -o %t.o -fsave-optimization-record \
// RUN:   -foptimization-record-file=%t.yaml -foptimization-record-passes=dspc 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=DONE < %t.yaml
// RUN: FileCheck %s --check-prefix=MISSED < %t.yaml

void running_sums(int n, float a[n][n]) {
  for (int column = 0; column < n; column++)
    // DONE:      --- !Passed
    // DONE-NEXT: Pass: dspc
    // DONE:      Line: [[@LINE+4]],
    // DONE:      Column: 5
    // DONE-NEXT: Function: running_sums{{$}}
    // DONE:      interchanged loop ''row'' with loop ''column''
    for (int row = 1; row < n; row++)
      a[row][column] += a[row - 1][column];
}

void drain(int n, volatile int *port) {
  // MISSED:      --- !Missed
  // MISSED-NEXT: Pass: dspc
  // MISSED:      Line: [[@LINE+4]],
  // MISSED:      Column: 3
  // MISSED-NEXT: Function: drain{{$}}
  // MISSED:      ''*port'', which is volatile
  for (int i = 0; i < n; i++)
    *port = 0;
}
