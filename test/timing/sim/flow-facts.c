// --check-flow-facts compares each fact with the run.

// DEFINE: %{run} = dspc-sim --machine=mcu-rv32 --check-flow-facts %t.elf
// RUN: dspc --machine=mcu-rv32 -O1 %s -o %t.elf

// RUN: %{run} -- a b 2>&1 | FileCheck %s --check-prefix=HOLDS --implicit-check-not=error:
// HOLDS: flow facts: 3 in the program, 2 met by this run, 0 violated

// RUN: not %{run} 2>&1 | FileCheck %s --check-prefix=FEW --implicit-check-not=error:
// RUN: not %{run} -- a b c d 2>&1 | FileCheck %s --check-prefix=MANY --implicit-check-not=error:

// Without the option nothing is checked.
// RUN: dspc-sim --machine=mcu-rv32 %t.elf -- a b c d 2>&1 | count 0

// RUN: dspc --machine=mcu-rv32 -O1 -DMISSPELT %s -o %t.misspelt.elf
// RUN: not dspc-sim --machine=mcu-rv32 --check-flow-facts %t.misspelt.elf -- a b 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NAME

// RUN: echo '{"kind":' > %t.text
// RUN: llvm-objcopy --update-section=.dspc.facts=%t.text %t.elf %t.bad.elf
// RUN: not dspc-sim --machine=mcu-rv32 --check-flow-facts %t.bad.elf 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DAMAGED -DSECTION=facts
// RUN: llvm-objcopy --update-section=.dspc.markers=%t.text %t.elf %t.bad.elf
// RUN: not dspc-sim --machine=mcu-rv32 --check-flow-facts %t.bad.elf 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DAMAGED -DSECTION=markers
// DAMAGED: error: {{.*}}bad.elf{{.*}} its section .dspc.[[SECTION]] is damaged

volatile int sink;

int main(int argc, char **argv) {
#pragma marker start
  sink = 0;
  // FEW: error: {{.*}}flow-facts.c:[[@LINE+2]]: the 'loopbound' does not hold: the loop ran 1 time, where it allows 2 to 4
  // MANY: error: {{.*}}flow-facts.c:[[@LINE+1]]: the 'loopbound' does not hold: the loop ran 5 times
#pragma loopbound min 2 max 4
  for (int i = 0; i < argc; i++) {
#pragma marker turn
    sink = i;
  }
  // MANY: error: {{.*}}flow-facts.c:[[@LINE+1]]: the flow restriction does not hold: 10 is more than 7
#pragma flowrestriction 2 * turn <= 7 * start

  // No run comes here, so this one is never put to the test.
  if (argc > 9)
#pragma loopbound min 1 max 1
    while (sink)
      ;

#ifdef MISSPELT
  // NAME: error: {{.*}}flow-facts.c:[[@LINE+1]]: the flow restriction names 'begin', which is no marker and no function
#pragma flowrestriction turn <= 9 * begin
#endif
  // FEW: 1 violated
  // MANY: 2 violated
}
