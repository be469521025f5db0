//===- Profile.h - What runs of a program have recorded of its nests ------===//

#ifndef DSPC_PASSES_PROFILE_PROFILE_H
#define DSPC_PASSES_PROFILE_PROFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <vector>

namespace dspc {

constexpr llvm::StringLiteral defaultProfileName = "dspc.profile";

/// A loop or a variable of the source.
struct Spot {
  std::string name;
  /// Both are 0 for a variable that is known by its name.
  int64_t line = 0, column = 0;
};

/// A test of a guard.
struct GuardTest {
  std::string text;
  /// Whether a call that fails it runs the original under any plan.
  bool isFinal = false;
};

/// What the compiler says of a nest that it has instrumented.
struct Site {
  std::string file, function;
  /// The function's first line, and a hash of its code.
  int64_t start = 0;
  std::string hash;
  /// In the order of the text. The first `outermost` are in no other of them.
  std::vector<Spot> loops;
  int64_t outermost = 1;
  std::vector<Spot> parameters;
  bool isOptimized = false;
  std::vector<GuardTest> tests;
  std::string whyLeft;

  /// As one line of JSON.
  std::string describe() const;
};

/// The sums of all runs for one site.
struct Record {
  Site site;
  double calls = 0, nanoseconds = 0;

  /// The calls that have passed the guard and run one form of the nest.
  struct Form {
    double calls = 0, nanoseconds = 0, work = 0;
  } original, optimized;

  /// For each test, the calls in which it has failed.
  std::vector<double> failures;

  /// The calls in which a loop had about the same trip count.
  struct Trips {
    double nanoseconds = 0, entries = 0, iterations = 0;
    double mean() const { return iterations / entries; }
  };
  /// For each loop, by the logarithm of that count.
  std::vector<std::map<int, Trips>> trips;

  struct Parameter {
    double reads = 0;
    std::map<int64_t, double> counts;
    /// The values that it often has, each with its share; the highest first.
    std::vector<std::pair<int64_t, double>> repeated() const;
  };
  std::vector<Parameter> parameters;

  /// How many times as fast the optimized form is, if both have run enough.
  std::optional<double> gain() const;
};

/// Reads the profile at `path`, in the order in which its sites last appear.
/// What is damaged is left out, with a call of `warn`.
llvm::Expected<std::vector<Record>>
readProfile(llvm::StringRef path,
            llvm::function_ref<void(const llvm::Twine &)> warn);

} // namespace dspc

#endif
