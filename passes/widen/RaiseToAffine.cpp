//===- RaiseToAffine.cpp - Give each nest an affine version ---------------===//

#include "passes/widen/NestRaiser.h"
#include "passes/widen/Passes.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <variant>

namespace dspc {
#define GEN_PASS_DEF_RAISETOAFFINEPASS
#include "passes/widen/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// Among more accesses than this, one that may touch anything pins them all.
static constexpr unsigned maxPromisingAccesses = 12;

/// Replaces `nest` by a version; else says why not.
static std::variant<spec::VersionOp, Reason>
raise(ArrayRef<Operation *> nest, const RaiseToAffinePassOptions &options) {
  SmallVector<Value> results = spec::usedAfter(nest);
  OpBuilder b(nest.front());
  auto version = spec::VersionOp::create(b, spec::locate(nest),
                                         ValueRange(results).getTypes());
  IRMapping copies;
  if (std::optional<Reason> why =
          NestRaiser(nest, version, options).run(copies)) {
    version.erase();
    return *why;
  }

  b.setInsertionPointToEnd(&version.getCode());
  spec::YieldOp::create(b, nest.back()->getLoc(),
                        llvm::map_to_vector(results, [&](Value value) {
                          return copies.lookup(value);
                        }));
  version.takeOriginal(nest, results);
  eraseDeadOps(version);
  return version;
}

static bool hasManyAccesses(ArrayRef<Operation *> nest) {
  unsigned accesses = 0;
  for (Operation *root : nest)
    root->walk([&](Operation *op) {
      accesses += isa<LLVM::LoadOp, LLVM::StoreOp>(op) || isCall(op) ? 1 : 0;
    });
  return accesses > maxPromisingAccesses;
}

/// Whether a constant could make `general` faster still. Where an access is
/// approximated or in pieces, as a clamp's is, those costs remain.
static bool isRegular(spec::VersionOp general) {
  return general && !general.isApproximated() &&
         !general->hasAttr(spec::declinedAttrName) &&
         !general.getCode()
              .walk([](affine::AffineIfOp op) {
                return WalkResult(success(op.getNumResults() == 0));
              })
              .wasInterrupted();
}

/// Makes the guard and the loops of `inner` those of the version around it.
static void merge(spec::VersionOp inner) {
  auto outer = cast<spec::VersionOp>(inner->getParentOp());
  outer.setInformed(inner.getInformed());
  outer->setLoc(inner.getLoc());
  if (Attribute why = inner->getAttr(spec::declinedAttrName))
    outer->setAttr(spec::declinedAttrName, why);
  inner.getOriginal().takeBody(inner.getSpecialized());
  inner.revert();
  eraseDeadOps(outer);
}

namespace {
struct RaiseToAffine : dspc::impl::RaiseToAffinePassBase<RaiseToAffine> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([](spec::CandidateOp op) { op.erase(); });
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      for (Block &block : function.getBody()) {
        if (!function->hasAttr(spec::nestAttrName)) {
          raiseLargestIn(block);
          continue;
        }
        // The general code comes first, to show what the others could gain.
        SmallVector<spec::VersionOp> chain;
        Block *general = &block;
        for (; !general->getOps<spec::VersionOp>().empty();
             general = &chain.back().getOriginal().front())
          chain.push_back(*general->getOps<spec::VersionOp>().begin());
        if (chain.empty() || chain.back().getWhen())
          attempt(spec::nestIn(*general), onlyPromising);
        llvm::for_each(chain, [&](auto version) { raiseConstants(version); });
      }
  }

  void raiseLargestIn(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block))
      if (spec::needsVersion(op) && !attempt(&op, /*isChoosy=*/false))
        for (Region &region : op.getRegions())
          for (Block &inner : region)
            raiseLargestIn(inner);
  }

  void raiseConstants(spec::VersionOp version) {
    if (!version.isPending())
      return;
    bool isPromising = !onlyPromising || version.getEnabling() ||
                       isRegular(version.getGeneral());
    spec::VersionOp inner =
        isPromising || thorough
            ? attempt(spec::nestIn(version.getCode()), onlyPromising)
            : nullptr;
    if (!inner)
      return version.revert();
    if (!isPromising)
      decline(inner, "its constants remove no obstacle");
    merge(inner);
  }

  static void decline(spec::VersionOp version, StringRef why) {
    version->setAttr(spec::declinedAttrName,
                     StringAttr::get(version.getContext(), why));
  }

  spec::VersionOp attempt(ArrayRef<Operation *> nest, bool isChoosy) {
    if (nest.empty())
      return nullptr;
    auto raiseWith = [&](unsigned limit) {
      return raise(nest, {budget, hoistLoads, rowTables, offsetTables,
                          mayAccesses, limit});
    };
    auto outcome = raiseWith(isChoosy ? maxPromisingAccesses : maxApproximated);
    const auto *why = std::get_if<Reason>(&outcome);
    if (why && isChoosy && thorough && hasManyAccesses(nest)) {
      Reason first = *why;
      outcome = raiseWith(maxApproximated);
      why = std::get_if<Reason>(&outcome);
      if (!why)
        decline(std::get<spec::VersionOp>(outcome), first.text);
      // Only a report pays for this attempt, so it must not count as waste.
      else if (why->text.starts_with(overBudget))
        why = &outcome.emplace<Reason>(first);
    }
    if (!why)
      return std::get<spec::VersionOp>(outcome);
    remarkRejected(nest.back(), *why);
    return nullptr;
  }
};
} // namespace
