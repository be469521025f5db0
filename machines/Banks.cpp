//===- Banks.cpp - How dspc divides a core's local memory -----------------===//

#include "machines/Banks.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace dspc;

static constexpr uint64_t minStack = 2 << 10, maxStack = 64 << 10;

uint64_t dspc::bankStackBytes(const Machine &machine) {
  if (!machine.local)
    return 0;
  uint64_t size = machine.local->size();
  uint64_t stack = machine.stackSize.value_or(
      std::clamp(alignDown(size / 8, 16), minStack, maxStack));
  return stack + runtimeBankBytes <= size ? stack : 0;
}

uint64_t dspc::freeBankBytes(const Machine &machine) {
  uint64_t size = machine.local ? machine.local->size() : 0;
  return size - std::min(size, bankStackBytes(machine) + runtimeBankBytes);
}

double dspc::transferRate(const Machine &machine) {
  return machine.dma ? machine.dma->bytesPerCycle
                     : 4.0 / (machine.external.wait + 4);
}

std::vector<size_t> dspc::residencyOrder(ArrayRef<uint64_t> sizes,
                                         uint64_t room) {
  auto numbers = seq(sizes.size());
  std::vector<size_t> order(numbers.begin(), numbers.end());
  stable_sort(order, [&](size_t lhs, size_t rhs) {
    bool eitherIsSmall = std::min(sizes[lhs], sizes[rhs]) <= room / 16;
    return eitherIsSmall ? sizes[lhs] < sizes[rhs] : sizes[lhs] > sizes[rhs];
  });
  return order;
}
