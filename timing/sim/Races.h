//===- Races.h - Find accesses that nothing puts in order -----------------===//
//
// Vector clocks, as in FastTrack. Each core is a thread, and so is each DMA
// engine, whose clock is the number of its transfer. A transfer makes all its
// accesses when it starts, and a core learns the engine's clock by reading
// DmaDone. So a buffer touched before its wait is one more race, and is found
// however the cycles happen to fall.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_RACES_H
#define DSPC_TIMING_SIM_RACES_H

#include "timing/sim/Dma.h"

#include "llvm/ADT/DenseMap.h"

namespace dspc::sim {

struct Race {
  struct Side {
    unsigned core;
    /// Its number, if the access is a transfer's; else 0.
    uint64_t transfer;
    bool writes;
    uint64_t instruction;
  };
  /// Of a byte that both touch.
  uint64_t address;
  Side earlier, later;
};

class Races {
public:
  /// All code lies within 2 GB of `entry`.
  Races(const Machine &machine, uint64_t entry);

  /// These return false on a race.
  bool access(unsigned core, uint64_t address, unsigned size, bool writes,
              bool atomic, uint64_t instruction);
  bool startTransfer(unsigned core, const Transfer &transfer,
                     uint64_t instruction);
  /// The first race on which one of them has returned false for `core`.
  const Race &raceOf(unsigned core) const { return *threads[core].race; }

  void acquire(unsigned core, uint64_t address, unsigned size);
  void release(unsigned core, uint64_t address, unsigned size);
  void sendWakeUp(unsigned from, unsigned to);
  void takeWakeUp(unsigned core);
  void seeDone(unsigned core, uint64_t transfer) {
    threads[core].view[cores + core] = transfer;
  }

  /// Whether all that others did outside their own banks is ordered before
  /// `core`. If they also sleep, its accesses to its banks and to external
  /// memory need no check, and no record either: only it can wake them.
  bool isAfterAll(unsigned core) const;

private:
  using Clocks = llvm::SmallVector<uint64_t, 8>;
  /// A thread's clock, above `atomicBit` and the thread's number. 0 is none.
  using Epoch = uint64_t;
  static constexpr unsigned clockShift = 8, atomicBit = 128;
  static_assert(2 * Machine::maxCores <= atomicBit);

  struct Thread {
    /// How far it knows each thread to have come.
    Clocks view;
    /// What the wake-ups sent to it have released.
    Clocks wakeUps;
    /// Its clock at its latest access outside its own banks.
    uint64_t lastAbroad = 0;
    uint64_t banksBase = 0, banksSize = 0;
    std::optional<Race> race;
  };

  /// An access in the making. A site is an instruction's offset from the entry.
  struct Visitor {
    const uint64_t *view;
    Epoch epoch;
    int32_t site;
    bool writes;

    bool follows(Epoch other) const {
      return other >> clockShift <= view[other % atomicBit];
    }
    bool racesWith(Epoch other) const {
      return !follows(other) && !(epoch & other & atomicBit);
    }
  };

  /// The history of a word, or of one byte: its latest write, and the reads
  /// since then that no later read follows.
  struct Cell {
    Epoch write = 0, read = 0;
    int32_t writeSite = 0, readSite = 0;
    /// Into `readers`, or 0.
    uint32_t moreReaders = 0;
    /// If not 0, the word's bytes have cells of their own there in `byteCells`.
    uint32_t bytes = 0;
  };
  struct Reader {
    Epoch epoch;
    int32_t site;
    uint32_t next;
  };

  static constexpr uint64_t wordBytes = 4, pageBytes = 4096;
  using Page = std::array<Cell, pageBytes / wordBytes>;
  struct RecentPage {
    uint64_t number = UINT64_MAX;
    Page *page = nullptr;
  };

  Cell &cellAt(uint64_t address);
  void split(Cell &word);
  uint32_t addReader(Reader reader);
  bool visit(const Visitor &visitor, uint64_t address, uint64_t size);
  bool visit(const Visitor &visitor, uint64_t address, Cell &cell);
  void noteReader(const Visitor &visitor, Cell &cell);
  bool dropReaders(const Visitor &visitor, uint64_t address, Cell &cell);
  bool found(const Visitor &visitor, uint64_t address, Epoch other,
             int32_t site, bool otherWrites);
  void releaseInto(Clocks &clocks, unsigned core);

  unsigned cores;
  uint64_t entry;
  /// The cores, then their engines.
  std::vector<Thread> threads;
  /// What stores and atomics have released, by word.
  llvm::DenseMap<uint64_t, Clocks> released;
  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> pages;
  std::array<RecentPage, 1024> recentPages;
  std::vector<Cell> byteCells = {Cell()};
  std::vector<Reader> readers = {Reader()};
  uint32_t freeReaders = 0;
};

} // namespace dspc::sim

#endif
