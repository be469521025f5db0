// RUN: dspc -O2 --machine=quad-dsp -fno-dspc -Xclang -disable-llvm-passes \
// RUN:   -S -emit-llvm %s -o %t.ll
// RUN: dspc-opt --dspc-find-parallel --machine=quad-dsp %t.ll -o %t.mlir
// RUN: dspc-opt -cse %t.mlir | FileCheck %s

// CHECK-DAG: dsp.global extern @taps : memref<8xi32>{{$}}
// CHECK-DAG: dsp.global extern @x : {{.*}} {pinned = "a loop uses it without
// CHECK-DAG: dsp.global extern @seen : {{.*}} {pinned = "its address is stored
int x[4096], y[4096], taps[8], seen[4], *pointer = seen;

// A window that slides, one that stays, and one for the results.
// CHECK-LABEL: llvm.func @filter.loop
//   CHECK-DAG:   %[[X:.+]] = dsp.descriptor @x
//   CHECK-DAG:   %[[Y:.+]] = dsp.descriptor @y
//   CHECK-DAG:   %[[TAPS:.+]] = dsp.descriptor @taps
//       CHECK:   dsp.loop parallel {{.*}} = %c0 to %c4000
//   CHECK-DAG:     dsp.window read %[[X]][%c0] step %c1 size %c8
//   CHECK-DAG:     dsp.window read %[[TAPS]][%c0] step %c0 size %c8
//   CHECK-DAG:     dsp.window write %[[Y]][%c3999] step %c-1 size %c1
//       CHECK:     llvm.call @filter.block
void filter(void) {
  int *out = y + 4000;
  for (const int *in = x; in != x + 4000; in++) {
    int sum = 0;
    for (int k = 0; k < 8; k++)
      sum += in[k] * taps[k];
    *--out = sum;
  }
}

// CHECK-LABEL: llvm.func @columns.loop
//       CHECK:   dsp.loop parallel
//   CHECK-DAG:     dsp.window read %{{.+}}[%c0] step %c1 size %c1 rows %c32 pitch %c128
//   CHECK-DAG:     dsp.window add %{{.+}}[%c0] step %c0 size %c1
int columns(void) {
  int total = 0;
  for (int c = 0; c < 128; c++) {
    int state = 0;
    for (int r = 0; r < 32; r++)
      state = state / 2 + x[r * 128 + c];
    total += state;
  }
  return total;
}

// No formula bounds these stages; running one iteration does.
// CHECK-LABEL: llvm.func @stages.loop
//       CHECK:   dsp.loop parallel
//       CHECK:     dsp.window update %{{.+}}[%c0] step %c64 size %c64
void stages(void) {
  for (int *frame = x; frame != x + 4096; frame += 64)
    for (int half = 1; half < 64; half *= 2)
      for (int k = 0; k < 64; k += 2 * half)
        for (int j = k; j < k + half; j++) {
          int low = frame[j], high = frame[j + half];
          frame[j] = low + high;
          frame[j + half] = low - high;
        }
}

// It is outlined for its transfers alone.
// CHECK-LABEL: llvm.func @recurrence.loop
//       CHECK:   dsp.loop (
void recurrence(void) {
  for (int i = 0, state = 0; i < 4096; i++)
    y[i] = state = state / 2 + x[i];
}

// CHECK-NOT: too_short
void too_short(void) {
  for (int i = 0; i < 8; i++)
    y[i] = x[i];
}
