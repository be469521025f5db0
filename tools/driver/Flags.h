//===- Flags.h - The flags that dspc adds to clang's ----------------------===//

#ifndef DSPC_TOOLS_DRIVER_FLAGS_H
#define DSPC_TOOLS_DRIVER_FLAGS_H

#include "machines/Machine.h"
#include "passes/pipeline/Options.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace dspc {

/// What `-fsched-delay` and its kin ask for.
enum class Delay : std::uint8_t { Default, Off, Pad, Schedule };

enum class Board : std::uint8_t { Simulator, QemuVirt };

struct Flags {
  /// Cleared by `-fno-dspc`.
  bool enabled = true;
  /// Set by `-fdspc-force`.
  bool force = false;
  /// Set by `-fdspc-levels`, as in `Tuning`.
  std::optional<unsigned> levels;
  /// Cleared by `-fno-dspc-race`.
  bool races = true;
  /// Set by `-fdspc-profile-generate`, `-fdspc-profile-use` and
  /// `--print-profile`; empty without the flag.
  llvm::StringRef profileOut, profileIn, profileShown;
  /// Set by `-fdspc-verify`.
  bool verifies = false;
  /// Set by `-fdspc-disable=NAMES` and `--dspc-max-versions=N`.
  Rewrites rewrites;
  /// Set by `-fparallelize`, `-fdspc-realtime`, `--dspc-l1=N` and their kin.
  Tuning tuning;
  /// Set by `--dspc-limit=N`.
  std::optional<unsigned> limit;
  /// Cleared by `-fno-specialize`.
  bool specialize = true;
  /// Set by `--specialize-max-size=N` and `--specialize-min-share=PERCENT`.
  SpecializeOptions cloning;
  /// Set by `--machine=NAME|FILE`.
  std::optional<Machine> machine;
  Delay delay = Delay::Default;
  /// Set by `--cores=N`; 0 for all.
  unsigned cores = 0;
  /// Set by `--map-until=STEP`.
  MapStep mapUntil = MapStep::Dma;
  /// Set by `-fdspc-whole-program`, which the link passes to the job that
  /// compiles the merged bitcode.
  bool isWholeProgram = false;
  /// Set by `-fdspc-borrowed`, for a file that a link with -flto compiles
  /// again.
  bool hasBorrowed = false;
  /// Set by `-fdspc-defer`, which the driver passes to a job whose object goes
  /// straight into a link that compiles its bitcode again.
  bool isDeferred = false;
  /// Set by `-fdspc-seal`, which the driver passes to the jobs that make an
  /// object by way of assembly text, as under -save-temps.
  bool seals = false;
  /// Set by `--board=NAME`.
  Board board = Board::Simulator;
  /// Set by `-fsched-verbose=N`.
  unsigned delayVerbosity = 0;
  /// Set by `--list-machines` and `--print-linker-script`.
  bool listsMachines = false, printsScript = false;
  /// Set by `--emit=STAGE`.
  std::optional<Stage> emit;
  /// Set by `--scop-report=FILE`; empty for no report.
  llvm::StringRef reportPath;
  /// Set by `--report=FILE`, and by `-fdspc-journal=FILE`, which the driver
  /// then passes to the jobs.
  llvm::StringRef pagePath, journalPath;

  /// The arguments that say all of the above but the last six, for a job.
  llvm::SmallVector<const char *> forwarded;
  /// The argument that set `emit`. Only the last job of an input gets it.
  const char *emitArgument = nullptr;
  /// Set by `-fdspc-link-flag=FLAG`, by which the driver hands the link those
  /// of clang's flags that concern the compile of the merged bitcode.
  std::vector<std::string> linkFlags;

  unsigned coresInUse() const { return cores != 0 ? cores : machine->cores; }
  /// Whether the machine has banks or cores to map a whole program to.
  bool hasMapping() const {
    return machine && (machine->local || machine->cores > 1);
  }
  bool padsHazards() const {
    return machine && (delay == Delay::Default ? !machine->pipeline.interlocks
                                               : delay != Delay::Off);
  }
  /// Interlocks do not fill delay slots.
  bool pads() const {
    return padsHazards() || (machine && delay != Delay::Off &&
                             machine->pipeline.delaySlots != 0);
  }
};

/// Moves dspc's flags out of `args`, which does not hold the program's name.
/// `visibility` selects the options of clang among which they stand: the
/// driver's or those of -cc1.
llvm::Expected<Flags> extractFlags(llvm::SmallVectorImpl<const char *> &args,
                                   llvm::opt::Visibility visibility);

/// Prints dspc's part of `--help`.
void printFlagsHelp(llvm::raw_ostream &os);

} // namespace dspc

#endif
