//===- Races.cpp - Find accesses that nothing puts in order ---------------===//

#include "timing/sim/Races.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

static void join(MutableArrayRef<uint64_t> into, ArrayRef<uint64_t> from) {
  for (size_t i = 0; i < from.size(); ++i)
    into[i] = std::max(into[i], from[i]);
}

Races::Races(const Machine &machine, uint64_t entry)
    : cores(machine.cores), entry(entry), threads(2 * cores) {
  for (unsigned core = 0; core < cores; ++core) {
    Thread &thread = threads[core];
    thread.view.resize(threads.size());
    thread.view[core] = 1;
    if (machine.local) {
      thread.banksBase = machine.local->bankBase(core, 0);
      thread.banksSize = machine.local->size();
    }
  }
}

[[gnu::always_inline]] inline Races::Cell &Races::cellAt(uint64_t address) {
  uint64_t number = address / pageBytes;
  // The banks of all cores tend to have the same low bits.
  RecentPage &recent =
      recentPages[(number + (number >> 8) * 37) % recentPages.size()];
  if (recent.number != number) [[unlikely]] {
    std::unique_ptr<Page> &page = pages[number];
    if (!page)
      page = std::make_unique<Page>();
    recent = {number, page.get()};
  }
  return (*recent.page)[address % pageBytes / wordBytes];
}

uint32_t Races::addReader(Reader reader) {
  if (!freeReaders) {
    readers.push_back(reader);
    return readers.size() - 1;
  }
  uint32_t index = std::exchange(freeReaders, readers[freeReaders].next);
  readers[index] = reader;
  return index;
}

void Races::split(Cell &word) {
  uint32_t first = byteCells.size();
  byteCells.push_back(word);
  for (unsigned byte = 1; byte < wordBytes; ++byte) {
    Cell copy = word;
    copy.moreReaders = 0;
    for (uint32_t i = word.moreReaders; i; i = readers[i].next)
      copy.moreReaders =
          addReader({readers[i].epoch, readers[i].site, copy.moreReaders});
    byteCells.push_back(copy);
  }
  word.bytes = first;
}

bool Races::found(const Visitor &visitor, uint64_t address, Epoch other,
                  int32_t site, bool otherWrites) {
  auto sideOf = [&](Epoch epoch, int32_t site, bool writes) -> Race::Side {
    unsigned thread = epoch % atomicBit;
    return {thread % cores, thread < cores ? 0 : epoch >> clockShift, writes,
            entry + site};
  };
  Race::Side later = sideOf(visitor.epoch, visitor.site, visitor.writes);
  threads[later.core].race = {address, sideOf(other, site, otherWrites), later};
  return false;
}

void Races::noteReader(const Visitor &visitor, Cell &cell) {
  for (uint32_t i = cell.moreReaders; i; i = readers[i].next) {
    if (visitor.follows(readers[i].epoch)) {
      readers[i].epoch = visitor.epoch;
      readers[i].site = visitor.site;
      return;
    }
  }
  cell.moreReaders = addReader({visitor.epoch, visitor.site, cell.moreReaders});
}

bool Races::dropReaders(const Visitor &visitor, uint64_t address, Cell &cell) {
  while (uint32_t index = cell.moreReaders) {
    Reader &reader = readers[index];
    if (visitor.racesWith(reader.epoch))
      return found(visitor, address, reader.epoch, reader.site, false);
    cell.moreReaders =
        std::exchange(reader.next, std::exchange(freeReaders, index));
  }
  return true;
}

[[gnu::always_inline]] inline bool Races::visit(const Visitor &visitor,
                                                uint64_t address, Cell &cell) {
  if (visitor.racesWith(cell.write))
    return found(visitor, address, cell.write, cell.writeSite, true);
  if (!visitor.writes) {
    if (visitor.follows(cell.read)) {
      cell.read = visitor.epoch;
      cell.readSite = visitor.site;
    } else {
      noteReader(visitor, cell);
    }
    return true;
  }
  if (visitor.racesWith(cell.read))
    return found(visitor, address, cell.read, cell.readSite, false);
  if (cell.moreReaders && !dropReaders(visitor, address, cell))
    return false;
  cell = {.write = visitor.epoch, .writeSite = visitor.site};
  return true;
}

bool Races::visit(const Visitor &visitor, uint64_t address, uint64_t size) {
  while (size) {
    Cell &word = cellAt(address);
    uint64_t offset = address % wordBytes,
             part = std::min(size, wordBytes - offset);
    if (part == wordBytes && !word.bytes) {
      if (!visit(visitor, address, word))
        return false;
    } else {
      if (!word.bytes)
        split(word);
      for (uint64_t i = 0; i < part; ++i)
        if (!visit(visitor, address + i, byteCells[word.bytes + offset + i]))
          return false;
    }
    address += part;
    size -= part;
  }
  return true;
}

bool Races::access(unsigned core, uint64_t address, unsigned size, bool writes,
                   bool atomic, uint64_t instruction) {
  Thread &thread = threads[core];
  uint64_t clock = thread.view[core];
  if (address - thread.banksBase >= thread.banksSize)
    thread.lastAbroad = clock;
  Visitor visitor = {thread.view.data(),
                     clock << clockShift | (atomic ? atomicBit : 0) | core,
                     static_cast<int32_t>(instruction - entry), writes};
  if (size == wordBytes && address % wordBytes == 0)
    if (Cell &word = cellAt(address); !word.bytes)
      return visit(visitor, address, word);
  return visit(visitor, address, size);
}

bool Races::startTransfer(unsigned core, const Transfer &transfer,
                          uint64_t instruction) {
  unsigned id = cores + core;
  Thread &engine = threads[id];
  engine.view = threads[core].view;
  engine.view[id] = engine.lastAbroad = transfer.number;
  Visitor reader = {engine.view.data(), transfer.number << clockShift | id,
                    static_cast<int32_t>(instruction - entry), false};
  Visitor writer = reader;
  writer.writes = true;
  for (uint64_t row = 0; row < transfer.rows; ++row)
    if (!visit(reader, transfer.sourceRow(row), transfer.rowBytes) ||
        !visit(writer, transfer.targetRow(row), transfer.rowBytes))
      return false;
  return true;
}

void Races::releaseInto(Clocks &clocks, unsigned core) {
  clocks.resize(threads.size());
  join(clocks, threads[core].view);
  ++threads[core].view[core];
}

void Races::acquire(unsigned core, uint64_t address, unsigned size) {
  for (uint64_t word = address / wordBytes;
       word <= (address + size - 1) / wordBytes; ++word)
    if (auto entry = released.find(word); entry != released.end())
      join(threads[core].view, entry->second);
}

void Races::release(unsigned core, uint64_t address, unsigned size) {
  for (uint64_t word = address / wordBytes;
       word <= (address + size - 1) / wordBytes; ++word)
    releaseInto(released[word], core);
}

void Races::sendWakeUp(unsigned from, unsigned to) {
  releaseInto(threads[to].wakeUps, from);
}

void Races::takeWakeUp(unsigned core) {
  join(threads[core].view, threads[core].wakeUps);
}

bool Races::isAfterAll(unsigned core) const {
  for (auto [thread, known] : zip_equal(threads, threads[core].view))
    if (thread.lastAbroad > known)
      return false;
  return true;
}
