// Two files each have a static step, and the pragma marks the other one.
// DEFINE: %{machine} = --machine=mcu-rv32
// DEFINE: %{check} = dspc -O2 %{machine} %s %S/Inputs/marked-step.c -o %t && dspc-wcet %{machine} %t | FileCheck %s
// RUN: %{check}
// RUN: dspc-wcet %{machine} %t --entry=step | FileCheck %s
// CHECK: takes at most 2{{[34]..}} cycles
//
// Where only a name is given, it has to be that of one function.
// RUN: not dspc-sim %{machine} %t --measure=step 2>&1 | grep 'several static functions'
// RUN: echo 'loop step max 3' > %t.txt
// RUN: not dspc-wcet %{machine} %t --annotations=%t.txt 2>&1 | grep "'step' may be"
//
// REDEFINE: %{machine} = --machine=quad-dsp
// RUN: %{check}

volatile int sink;
static __attribute__((noinline)) void step(void) { sink = 1; }
void other(void);
int main(void) {
  step();
  other();
}
