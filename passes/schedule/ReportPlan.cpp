//===- ReportPlan.cpp - Say how a plan differs from the text --------------===//

#include "passes/schedule/Plan.h"
#include "support/Remarks.h"

using namespace mlir;
using namespace dspc;

namespace {
struct Reporter {
  void remarkAt(Value counter, const Twine &message) {
    changes.push_back(
        {affine::getForInductionVarOwner(counter).getLoc(), message.str()});
  }

  void visit(const Plan &plan) {
    if (plan.statement)
      return checkOrder(*plan.statement);
    size_t depth = around.size();
    if (plan.loop && !plan.loop->counters.empty())
      visitLoop(*plan.loop);
    for (const Plan &inner : plan.body)
      visit(inner);
    around.truncate(depth);
  }

  void visitLoop(const PlannedLoop &loop) {
    Value first = loop.counters.front();
    if (loop.threads)
      remarkAt(first, "shared " + describeLoop(first) +
                          " among threads, where it has enough work");
    if (loop.cuts)
      remarkAt(first,
               "cut the other loops where they meet " + describeLoop(first));
    if (loop.isSkewed && loop.tile == 1)
      remarkAt(first, "skewed " + describeLoop(first) + " into a wavefront");
    if (loop.tile > 1) {
      remarkAt(first, (loop.isSkewed ? "skewed and tiled " : "tiled ") +
                          describeLoop(first) + " by " + Twine(loop.tile));
      return;
    }
    for (Value other : llvm::drop_begin(loop.counters))
      remarkAt(other, "fused " + describeLoop(other) + " with an earlier loop");
    for (Value counter : loop.counters) {
      if (++copies[counter] == 2)
        remarkAt(counter, "distributed " + describeLoop(counter) +
                              " over its statements");
      around.push_back(counter);
    }
  }

  void checkOrder(const Statement &statement) {
    auto planned = llvm::filter_to_vector(around, [&](Value counter) {
      return llvm::is_contained(statement.counters, counter);
    });
    auto [now, before] = llvm::mismatch(planned, statement.counters);
    if (now != planned.end() && before != statement.counters.end() &&
        moved.insert(*now).second)
      remarkAt(*now, "interchanged " + describeLoop(*now) + " with " +
                         describeLoop(*before));
  }

  SmallVector<Value> around;
  DenseMap<Value, unsigned> copies;
  DenseSet<Value> moved;
  std::vector<Change> changes;
};
} // namespace

std::vector<Change> dspc::describeChanges(const Plan &plan) {
  Reporter reporter;
  reporter.visit(plan);
  Value outermost;
  bool hasRequests = false;
  plan.walk([&](const Plan &part) {
    if (!part.loop || part.loop->counters.empty())
      return;
    outermost = outermost ? outermost : part.loop->counters.front();
    hasRequests |= part.loop->lanes > 1 || part.loop->jam > 1;
  });
  if (outermost && !hasRequests && reporter.changes.empty())
    reporter.remarkAt(outermost, "rebuilt " + describeLoop(outermost) +
                                     " in the same order");
  return std::move(reporter.changes);
}
