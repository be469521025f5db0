// GCC's older atomic built-in functions link without the A extension.
// RUN: riscv64-unknown-elf-gcc -O2 -march=rv32imf -mabi=ilp32f -c %s -o %t.o
// RUN: dspc --machine=mcu-rv32 %t.o -o %t.elf && dspc-sim --machine=mcu-rv32 %t.elf

int word;
unsigned char byte = 6;

int main(void) {
  return !(__sync_fetch_and_add(&word, 2) == 0 &&
           __sync_sub_and_fetch(&word, 1) == 1 &&
           !__sync_bool_compare_and_swap(&word, 2, 3) &&
           __sync_val_compare_and_swap(&word, 1, 4) == 1 && word == 4 &&
           __sync_and_and_fetch(&byte, 3) == 2);
}
