//===- Plan.h - An order for the statements of a block --------------------===//

#ifndef DSPC_PASSES_SCHEDULE_PLAN_H
#define DSPC_PASSES_SCHEDULE_PLAN_H

#include "passes/polyhedral/Model.h"
#include "passes/schedule/Fault.h"

#include "llvm/Support/Error.h"

#include <vector>

namespace dspc {

/// How many values each counter takes in one run of some part of a plan.
using Extents = llvm::SmallDenseMap<mlir::Value, double, 16>;

struct PlannedLoop {
  /// The iteration in which each instance runs; null for a loop inside a
  /// statement.
  isl::union_pw_aff row;
  /// The counters that move with it, at most one for each statement.
  llvm::SmallVector<mlir::Value, 2> counters;
  bool isParallel = false, isSkewed = false;
  /// Whether other loops are cut where they meet this one's tile.
  bool cuts = false;
  /// If above 1, the loop steps from tile to tile of this size.
  int64_t tile = 1;
  /// Requests to the later passes.
  unsigned lanes = 1, jam = 1;
  bool pack = false, threads = false;

  /// `row`, or the start of the tile that it lies in.
  isl::union_pw_aff iteration() const;

  /// The one of a statement's counters that moves with this loop, or null.
  mlir::Value findAmong(llvm::ArrayRef<mlir::Value> own) const {
    for (mlir::Value counter : counters)
      if (llvm::is_contained(own, counter))
        return counter;
    return {};
  }
};

/// A loop around its body, or without one a sequence.
struct Plan {
  std::optional<PlannedLoop> loop;
  std::vector<Plan> body;
  /// If set, this is the statement, and `body` only describes its inner loops.
  const Statement *statement = nullptr;
  /// The instances of `statement` that run here.
  isl::set instances;
  /// What runs at this very level of a statement.
  llvm::SmallVector<mlir::Operation *, 0> ops;
  /// The counters that stay within the tile of some other counter here.
  llvm::SmallVector<std::pair<mlir::Value, double>, 0> limits;

  static Plan around(PlannedLoop loop, Plan inner) {
    Plan result;
    result.loop = std::move(loop);
    result.body.push_back(std::move(inner));
    return result;
  }

  static Plan sequence(std::vector<Plan> parts) {
    if (parts.size() == 1)
      return std::move(parts.front());
    Plan result;
    result.body = std::move(parts);
    return result;
  }

  /// Calls `visit` on this and everything below it, outer ones first.
  void walk(llvm::function_ref<void(const Plan &)> visit) const {
    visit(*this);
    for (const Plan &inner : body)
      inner.walk(visit);
  }
};

isl::union_set instancesOf(const Plan &plan);

/// The schedule tree that runs the statements as `plan` says.
isl::schedule scheduleOf(const Plan &plan);

/// Replaces the modelled ops by loops that follow `plan`. Otherwise says why
/// not, and the block is fit only to be dropped.
std::optional<std::string> applyPlan(const Model &model, const Plan &plan,
                                     Fault fault = Fault::None);

struct Change {
  mlir::Location place;
  std::string text;
};

/// How `plan` differs from the text, for remarks.
std::vector<Change> describeChanges(const Plan &plan);

/// `plan` on one line, as in `i/64 (i*4 (j<8> (S0; k (S1))))`: tiles, jammed
/// rows and lanes follow a loop's name. Unless it `isExact`, skews and cuts are
/// only hinted at.
std::string printPlan(const Plan &plan, bool isExact);

/// Reads an exact text. `leafFor` describes the instances of one statement that
/// a group has.
llvm::Expected<Plan>
parsePlan(llvm::StringRef text, const Model &model,
          llvm::function_ref<Plan(const Statement &, const Group &)> leafFor);

} // namespace dspc

#endif
