// The run goes on after picolibc's SYS_HEAPINFO, as it does under QEMU.
// RUN: %run mcu-rv32
// RUN: %run exposed-rv64

#include <semihost.h>
int main(void) {
  struct sys_semihost_block block = {0};
  sys_semihost_heapinfo(&block);
}
