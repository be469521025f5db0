// GCC turns the path on which `at` is null into a load and `ebreak`, which can be padded.
// RUN: riscv64-unknown-elf-gcc -O2 -march=rv32imfd -mabi=ilp32d -c %s -o %t.o
// RUN: llvm-objdump -d %t.o | grep ebreak
// RUN: dspc --machine=exposed-rv32 %t.o -o %t.elf
// RUN: dspc-hazards --machine=exposed-rv32 %t.elf
// RUN: dspc-sim --machine=exposed-rv32 %t.elf

struct node {
  struct node *next;
  int key;
};

int key_after(struct node *at, int key) {
  while (at && at->key != key)
    at = at->next;
  return at->next->key;
}

struct node last = {0, 0}, first = {&last, 3};
int main(void) { return key_after(&first, 3); }
