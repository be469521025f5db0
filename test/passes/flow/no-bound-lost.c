// A pragma gives way to a proven bound, but its loop never ends up without one.

// DEFINE: %{flags} =
// DEFINE: %{check} = dspc --machine=mcu-rv32 %{flags} -c %s -o %t.o && \
// DEFINE:   llvm-readelf -p .dspc.facts %t.o | FileCheck %s
// REDEFINE: %{flags} = -O2
// RUN: %{check}
// REDEFINE: %{flags} = -O2 -fno-dspc
// RUN: %{check}
// REDEFINE: %{flags} = -O1
// RUN: %{check}

void step(void);

void plain(void) {
  // CHECK-DAG: "line":[[@LINE+2]],"max":300,"min":0,"proven":true}
#pragma loopbound min 0 max 1000
  for (int i = 0; i < 300; i++)
    step();
}

// Once it is unrolled or split, a loop whose count varies may be past counting.
// So the bound that is proved for the source's loop keeps its markers.
void triangle(short *a, short *b) {
  for (int n = 1; n <= 60; n++)
  // CHECK-DAG: "line":[[@LINE+2]],"max":59,"min":0,"proven":true}
#pragma loopbound min 0 max 100
    for (int m = 1; m <= 60 - n; m++)
      a[m] += a[m + 1] * b[m];
}
