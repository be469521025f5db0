//===- Routine.h - The blocks and loops that one call can run -------------===//

#ifndef DSPC_TIMING_WCET_ROUTINE_H
#define DSPC_TIMING_WCET_ROUTINE_H

#include "timing/wcet/Subject.h"

namespace dspc::wcet {

constexpr unsigned none = ~0U;

/// What an instruction may see of interrupts, devices and other cores.
enum class Exposure : std::uint8_t {
  None,
  /// A volatile or atomic load.
  Volatile,
  /// A load that dspc has not compiled, and so may be one.
  Foreign
};

/// A jump to the start of another function counts as a call of it.
struct Routine {
  Routine(const Subject &subject, isa::BlockId start);

  /// A copy of a marker of `facts.loops[fact]`.
  struct Mark {
    unsigned fact;
    bool isEntry;
  };

  struct Block {
    const isa::Block *code = nullptr;
    /// Among this routine's blocks.
    llvm::SmallVector<unsigned, 2> targets;
    unsigned next = none;
    /// The innermost one around it.
    unsigned loop = none;
    llvm::SmallVector<Mark, 0> marks;
    /// For each instruction; empty if all are `None`.
    llvm::SmallVector<Exposure, 0> exposures;
    /// The instructions before which memory may have changed.
    llvm::SmallVector<unsigned, 0> barriers;
    /// Whether it calls the library to copy something volatile.
    bool copiesVolatile = false;
    /// Whether a flow restriction counts something in it.
    bool isCounted = false;
    /// The registers that are likely to be read before they are written.
    uint32_t live = 0;
    /// Why the machine cannot run it, if that is so.
    std::string obstacle;

    const isa::Instruction &last() const { return code->instructions.back(); }
    uint64_t address() const { return code->instructions.front().address; }
  };

  /// Its blocks run from `header` to before `end`. Control may also enter at
  /// others than the header.
  struct Loop {
    unsigned header = 0, end = 0, parent = none;
    /// The blocks outside that it leads to.
    llvm::SmallVector<unsigned, 2> exits;
    /// The facts whose entry marker it holds.
    llvm::SmallVector<unsigned, 0> restarts;
    /// Whether it holds neither a loop nor a call.
    bool isLeaf = true;
    bool hasStores = false;
    /// The address of the branch that is the only way out, if any.
    uint64_t onlyExit = 0;
    isa::SourceLine place;
    /// Whether it runs at most as often as the loop of the source at `place`,
    /// and whether the source has other loops on that line.
    bool isAsInSource = true, sharesLine = false;
    /// The line that its branch has, where that is not the loop's own.
    unsigned branchLine = 0;
    /// Tells apart the copies that inlining has made; empty if it is not known.
    llvm::StringRef calls;
    const Annotations::Limit *annotation = nullptr;
    /// Whether that may be meant for another loop of the source.
    bool mayBeMistaken() const {
      return sharesLine && annotation && annotation->line;
    }

    bool contains(unsigned block) const {
      return block >= header && block < end;
    }
  };

  std::string name;
  Role role = Role::Plain;
  bool isLibrary = false;
  /// Whether dspc has made it of a loop of its caller.
  bool isOutlined = false;
  /// Each edge leads to a later block, or to the header of a loop around it.
  /// The first is the entry.
  std::vector<Block> blocks;
  /// Outer ones first.
  std::vector<Loop> loops;
  /// The registers that it saves on the stack.
  uint32_t saves = 0;
  /// Whether a pointer may lead into its frame.
  bool exposesFrame = false;
  /// If so, into how many of its bytes, from the top.
  uint32_t exposedBytes = UINT32_MAX;
  const Annotations::Limit *recursion = nullptr;
};

} // namespace dspc::wcet

#endif
