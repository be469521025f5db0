// An object for Linux borrows a machine's latencies. It is safe alone: every
// result is ready wherever other code takes over.
// DEFINE: %{compile} = dspc --target=riscv64-linux-gnu --machine=exposed-rv64 -O2 %s
// RUN: %{compile} -fsched-delay -S -o - | FileCheck %s
// RUN: %{compile} -fsched-delay -c -o %t.o
// RUN: %{compile} -fsched-delay -c -DOTHER -o %t.other.o
// RUN: ld.lld -e caller %t.o %t.other.o -o %t.elf
// RUN: dspc-hazards --machine=exposed-rv64 %t.elf
// RUN: llvm-readelf -S -r %t.o | not grep -e dspc -e RELAX

// RUN: %{compile} -fno-sched-delay -c -DOTHER -o %t.other.o
// RUN: ld.lld -e caller %t.o %t.other.o -o %t.elf
// RUN: not dspc-hazards --machine=exposed-rv64 %t.elf

long callee(long *, long);

#ifdef OTHER
long callee(long *values, long x) {
  return x < 9 ? values[x] * x : x / *values;
}
#else
// CHECK-LABEL: caller:
// CHECK:      div a1
// CHECK:      nop # waits for div
// CHECK:      jalr ra
// CHECK:      mul a0
// CHECK:      ret
long caller(long *values, long x) {
  long result = callee(values, x / values[1]);
  return result * result;
}
#endif
