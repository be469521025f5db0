//===- Notes.cpp - What dspc has noted about the code that it compiled ----===//

#include "timing/isa/Notes.h"

#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace dspc::isa {

Error readRecords(StringRef bytes, unsigned addressBytes,
                  function_ref<void(uint64_t, StringRef)> take) {
  DataExtractor data(bytes, /*IsLittleEndian=*/true, addressBytes);
  DataExtractor::Cursor cursor(0);
  while (cursor && !data.eof(cursor)) {
    uint64_t address = data.getAddress(cursor);
    take(address, data.getCStrRef(cursor));
  }
  return cursor.takeError();
}

Notes::Notes(const Program &program, const Decoder &decoder)
    : program(program) {
  // Padding stands between a label and its instruction.
  auto skipNops = [&](uint64_t address) {
    for (Instruction inst;
         (inst = decoder.decode(program.bytesAt(address), address)).isNop();)
      address = inst.next();
    return address;
  };
  uint64_t start = 0;
  auto take = [&](uint64_t address, StringRef name) {
    if (!program.isExecutable(address) && !program.isExecutable(address - 1))
      return;
    if (name == "volatile" || name == "atomic") {
      (name == "atomic" ? atomics : volatiles).insert(skipNops(address));
    } else if (name == "barrier") {
      barriers.insert(address);
    } else if (unsigned line = 0; name.consume_front("latch.")) {
      if (!name.consumeInteger(10, line))
        latches[address] = {line, name};
    } else if (name == "assembly") {
      start = address;
    } else if (name == "assembly.end") {
      assembly[start] = address;
    } else if (const Symbol *function = program.functionAt(address - 1)) {
      ofFunctions.emplace(function->address, name);
    }
  };
  if (errorToBool(readRecords(program.contentsOf(".dspc.notes"),
                              program.xlen() / 8, take)))
    ofFunctions.clear();
}

bool Notes::says(uint64_t address, StringRef name) const {
  return is_contained(
      make_second_range(make_range(ofFunctions.equal_range(address))), name);
}

std::vector<uint64_t> Notes::functionsWith(StringRef name) const {
  std::vector<uint64_t> starts;
  for (auto [address, own] : ofFunctions)
    if (own == name)
      starts.push_back(address);
  return starts;
}

std::optional<Notes::Latch> Notes::latchAt(uint64_t address) const {
  auto found = latches.find(address);
  return found == latches.end() ? std::nullopt : std::optional(found->second);
}

bool Notes::isCompiled(uint64_t address) const {
  const Symbol *function = program.functionAt(address);
  auto after = assembly.upper_bound(address);
  return function && says(function->address, "compiled") &&
         (after == assembly.begin() || std::prev(after)->second <= address);
}

} // namespace dspc::isa
