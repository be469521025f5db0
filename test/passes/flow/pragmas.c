// Each pragma becomes a fact in the object, with its file and line.

// RUN: dspc --machine=mcu-rv32 -O2 -Wall -Werror -c %s -o %t.o
// RUN: llvm-readelf -p .dspc.facts %t.o | FileCheck %s
// RUN: llvm-readelf -p .dspc.facts %t.o | FileCheck %s --check-prefix=MACRO
// RUN: llvm-readelf -p .dspc.markers %t.o | FileCheck %s --check-prefix=MARKERS
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=dspc

// They also get through preprocessed text, bitcode and assembly.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: dspc --machine=exposed-rv64 -O0 -save-temps -DLITERAL -c %s -o temps.o
// RUN: llvm-readelf -p .dspc.facts temps.o | FileCheck %s

// Without a machine they are unknown, as they are to clang.
// RUN: dspc -O2 -S %s -o ours.s && %clang -O2 -S %s -o theirs.s
// RUN: cmp ours.s theirs.s

#define LIMIT 0x10u
#define BOUNDED _Pragma("loopbound min 1 max 3")

int more(void);
void step(void);

void loops(void) {
  // CHECK-DAG: {"body":"[[FOR:loop.[0-9a-f]+]].body","entry":"[[FOR]].entry","file":"{{.*}}pragmas.c","kind":"loop","line":[[@LINE+1]],"max":9,"min":2}
  _Pragma("loopbound min 2 max 9")
  for (; more();)
    step();

#ifndef LITERAL
  // MACRO: "line":[[@LINE+1]],"max":16,"min":0}
#pragma loopbound max LIMIT
  while (more())
    step();
#endif

  // The test of an endless loop runs once more than the rest of its body.
  // CHECK-DAG: "endless":true,{{.*}}"line":[[@LINE+1]],"max":6,"min":5}
#pragma loopbound min 5 max 5
  while (1) {
    if (!more())
      break;
    step();
  }

  // CHECK-DAG: "line":[[@LINE+1]],"max":3,"min":1}
  BOUNDED
  do
    step();
  while (more());

  // Clang's pragmas and labels may come between.
  // CHECK-DAG: "line":[[@LINE+2]],"max":7,"min":0}
  if (more())
#pragma loopbound min 0 max 7
  again:
#pragma nounroll
    while (more())
      step();
  if (more())
    goto again;
}

void restrictions(void) {
  // CHECK-DAG: "kind":"marker","line":[[@LINE+2]],"name":"outer-point"}
  // MARKERS-DAG: outer-point
  _Pragma("marker outer-point")
  step();
  if (more()) {
    step();
    // CHECK-DAG: "kind":"marker","line":[[@LINE+2]],"name":"inner"}
    // MARKERS-DAG: inner
#pragma marker inner
  }
  // CHECK-DAG: "left":[{"factor":2,"name":"inner"},{"factor":1,"name":"step"}],"line":[[@LINE+1]],"right":[{"factor":4,"name":"outer-point"}]}
  _Pragma("flowrestriction 2*inner + step <= 4*outer-point")
  // CHECK-DAG: "left":[{"factor":1,"name":"inner"}],"line":[[@LINE+1]],"right":[{"factor":1,"name":"more"}]}
#pragma flowrestriction more >= inner
}

// An equation is two facts. A function of this file gets a marker of its own.
// CHECK-DAG: "left":[{"factor":1,"name":"loops"}],"line":[[@LINE+3]],"right":[{"factor":3,"name":"inner"}]}
// CHECK-DAG: "left":[{"factor":3,"name":"inner"}],"line":[[@LINE+2]],"right":[{"factor":1,"name":"loops"}]}
// MARKERS-DAG: loops
#pragma flowrestriction 1 *loops = 3 * inner

// An entry point keeps its symbol, though it could be inlined.
// CHECK-DAG: "kind":"entrypoint","line":[[@LINE+2]],"name":"task"}
// SYMBOLS: t task
static void _Pragma("entrypoint")
task(void) { step(); }

void caller(void) { task(); }
