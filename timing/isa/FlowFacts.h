//===- FlowFacts.h - What the compiler has recorded about counts ----------===//
//
// A marker stands for a point in the source. Optimization may copy it, and the
// copies together run exactly as often as that point is passed. Each copy is
// the address of an instruction. A fact relates the counts of markers.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_ISA_FLOWFACTS_H
#define DSPC_TIMING_ISA_FLOWFACTS_H

#include "timing/isa/SourceLine.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dspc::isa {

struct FlowFacts {
  /// A loop whose markers have all gone is not listed.
  static llvm::Expected<FlowFacts> read(llvm::StringRef elfPath);

  /// After each pass of `entry`, and before the next in the same call of a
  /// function, `body` is passed at least `min` and at most `max` times. All
  /// copies that take part in one run of the loop lie in one function.
  struct Loop {
    SourceLine place;
    std::string entry, body;
    uint64_t min = 0, max = 0;
    /// By the compiler, and not by a pragma.
    bool isProven = false;
    /// Its test is in its body, so `max` is the pragma's plus one.
    bool isEndless = false;

    uint64_t writtenMax() const { return max - (isEndless ? 1 : 0); }
  };

  /// Over one run of an entry point, the sum on the left is at most that on the
  /// right. A name is a marker's, or else counts the calls of a function.
  struct Restriction {
    struct Term {
      uint64_t factor;
      std::string name;
    };
    SourceLine place;
    llvm::SmallVector<Term, 1> left, right;
    /// The note of the function that it stands in, if any.
    std::string home;
  };

  /// By its lines.
  struct SourceLoop {
    unsigned first, last, test;

    bool contains(unsigned line) const { return first <= line && line <= last; }
  };

  struct EntryPoint {
    /// `home` is the function's note; a program of version 1 has none.
    std::string name, home;
  };

  /// The functions of the runtime and of the libraries, by their symbols.
  struct Library {
    std::vector<std::string> globals, locals;
  };

  /// The addresses of each marker's copies; one address may occur repeatedly.
  /// A marker that optimization has removed never runs, and has none.
  std::map<std::string, llvm::SmallVector<uint64_t, 1>> markers;
  /// The same by address, in the order in which they are passed.
  std::map<uint64_t, llvm::SmallVector<std::string, 1>> markersAt;
  std::vector<Loop> loops;
  std::vector<Restriction> restrictions;
  /// The functions that a pragma calls entry points.
  std::vector<EntryPoint> entryPoints;
  /// For each compile and each file that it has read, the loops there.
  std::vector<std::pair<std::string, std::vector<SourceLoop>>> sourceLoops;
  /// Nothing if the link has not said.
  std::optional<Library> library;
  /// The text of the machine file that dspc linked it for; empty if it did not.
  std::string machine;
};

} // namespace dspc::isa

#endif
