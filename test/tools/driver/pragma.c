// RUN: dspc -S -emit-llvm %s -o - | FileCheck %s

// dspc-opt finds the marks in IR on which no pass has run.
// RUN: dspc -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | dspc-opt --dspc-specialize | FileCheck %s

// The pragma is accepted silently in every mode.
// RUN: dspc -Wall -Wextra -O0 -c %s -o %t.o 2>&1 | count 0
// RUN: dspc -Wall -Wextra -O3 -g -c %s -o %t.o 2>&1 | count 0
// RUN: dspc -Wall -Wextra -O2 -fno-dspc -c %s -o %t.o 2>&1 | count 0
// RUN: dspc -Wall -Wextra -fsyntax-only %s 2>&1 | count 0

// RUN: dspc -fopenmp -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=OPENMP

// It survives preprocessing, CRLF line ends and a byte-order mark.
// RUN: dspc -Wall -Werror -E %s -o %t.i
// RUN: dspc -S -emit-llvm %t.i -o - | FileCheck %s
// RUN: sed -e 's/$/\r/' -e '1s/^/\xef\xbb\xbf/' %s > %t.c
// RUN: dspc -S -emit-llvm %t.c -o - | FileCheck %s

void work(int);

// Only the next loop is marked, whatever its kind.
// CHECK-LABEL: @kinds(
// CHECK: !llvm.loop ![[FOR:[0-9]+]]
// CHECK: !llvm.loop ![[UNMARKED:[0-9]+]]
// CHECK: !llvm.loop ![[WHILE:[0-9]+]]
// CHECK: !llvm.loop ![[DO:[0-9]+]]
void kinds(int n) {
#pragma dspc off
  for (int i = 0; i < n; i++)
    work(i);
  for (int i = 0; i < n; i++)
    work(i);
#pragma dspc off
  while (n--)
    work(n);
#pragma dspc off
  do
    work(n);
  while (++n < 9);
}

// CHECK-LABEL: @unbraced(
// CHECK: !llvm.loop ![[THEN:[0-9]+]]
// CHECK: !llvm.loop ![[INNER:[0-9]+]]
// CHECK: !llvm.loop ![[OUTER:[0-9]+]]
void unbraced(int n) {
  if (n > 9)
#pragma dspc off
    while (n--)
      work(n);
  else
    for (int i = 0; i < n; i++)
#pragma dspc off
      for (int j = 0; j < n; j++)
        work(j);
}

// Other loop pragmas keep their effect, before or after ours.
// CHECK-LABEL: @hints(
// CHECK: !llvm.loop ![[BEFORE:[0-9]+]]
// CHECK: !llvm.loop ![[AFTER:[0-9]+]]
void hints(int n) {
#pragma nounroll
#pragma dspc off
  for (int i = 0; i < n; i++)
    work(i);
#pragma dspc off
#pragma nounroll
  for (int i = 0; i < n; i++)
    work(i);
}

// CHECK-LABEL: @labels(
// CHECK: !llvm.loop ![[CASE:[0-9]+]]
// CHECK: !llvm.loop ![[LABEL:[0-9]+]]
void labels(int n) {
  switch (n) {
  case 3:
#pragma dspc off
    while (n--)
      work(n);
    break;
  default:
    goto again;
  }
#pragma dspc off
again:
  while (n--)
    work(n);
}

// CHECK-LABEL: @macros(
// CHECK: !llvm.loop ![[FIRST:[0-9]+]]
// CHECK: !llvm.loop ![[SECOND:[0-9]+]]
// CHECK: !llvm.loop ![[ARGUMENT:[0-9]+]]
#define SECOND_OFF(first, second)                                              \
  first _Pragma("dspc off")                                                    \
  second
#define SAME(code) code
void macros(int n, int m) {
  SECOND_OFF(while (n--) work(n);, while (m--) work(m);)
  SAME(_Pragma("dspc off") while (n++ < 9) work(n);)
}

#ifdef _OPENMP
// OPENMP-LABEL: define {{.*}} @region.omp_outlined(
// OPENMP: !llvm.loop ![[REGION:[0-9]+]]
// OPENMP: ![[OFF:[0-9]+]] = !{!"dspc.off"}
// OPENMP: ![[REGION]] = {{.*}} ![[OFF]]}
void region(int n) {
#pragma omp parallel
  {
#pragma dspc off
    for (int i = 0; i < n; i++)
      work(i);
  }
}
#endif

// CHECK: ![[FOR]] = distinct !{![[FOR]], ![[PROGRESS:[0-9]+]], ![[OFF:[0-9]+]]}
// CHECK: ![[OFF]] = !{!"dspc.off"}
// CHECK: ![[UNMARKED]] = distinct !{![[UNMARKED]], ![[PROGRESS]]}
// CHECK: ![[WHILE]] = {{.*}} ![[OFF]]}
// CHECK: ![[DO]] = {{.*}} ![[OFF]]}
// CHECK: ![[THEN]] = {{.*}} ![[OFF]]}
// CHECK: ![[INNER]] = {{.*}} ![[OFF]]}
// CHECK: ![[OUTER]] = distinct !{![[OUTER]], ![[PROGRESS]]}
// CHECK: ![[BEFORE]] = {{.*}} ![[NOUNROLL:[0-9]+]], ![[OFF]]}
// CHECK: ![[NOUNROLL]] = !{!"llvm.loop.unroll.disable"}
// CHECK: ![[AFTER]] = {{.*}} ![[NOUNROLL]], ![[OFF]]}
// CHECK: ![[CASE]] = {{.*}} ![[OFF]]}
// CHECK: ![[LABEL]] = {{.*}} ![[OFF]]}
// CHECK: ![[FIRST]] = distinct !{![[FIRST]], ![[PROGRESS]]}
// CHECK: ![[SECOND]] = {{.*}} ![[OFF]]}
// CHECK: ![[ARGUMENT]] = {{.*}} ![[OFF]]}
