//===- Accesses.cpp - How each load, store and call is modelled -----------===//

#include "passes/widen/Accesses.h"
#include "support/Calls.h"

#include "support/Remarks.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace dspc;

/// The guard grows with the square of the arrays, and runs before each nest.
static constexpr size_t maxOverlapTests = 200;

static constexpr size_t maxAccesses = 256, maxPieces = 9;
/// A table that is indexed by data has fewer bytes than this.
static constexpr int64_t maxTableBytes = 1 << 24;

static std::string nameOf(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return quoted(op->getLoc(), call && call.getCallee()
                                  ? "'" + call.getCallee()->str() + "'"
                              : isCall(op) ? "a block copy or fill"
                                           : "an access");
}

bool Accesses::isSmallRange(const Address &address) {
  return llvm::all_of(address.offset, [&](const Term &term) {
    isl::pw_aff bytes = term.index.scale(term.scale);
    isl::set far = bytes.ge_set(isl.constant(maxTableBytes))
                       .unite(bytes.le_set(isl.constant(-maxTableBytes)));
    return guard.assumptions()
        .is_subset(guard.forSomeCounters(far.intersect(address.domain)))
        .is_false();
  });
}

bool Accesses::repaysScan(const Address &address) {
  // Bytes and shorts reach no further than their type lets them.
  return guard.hasOtherCounter(address.row) &&
         (accessedBytes(address.rowLoad) > 2 ||
          llvm::any_of(address.offset, std::mem_fn(&Term::varies)));
}

std::optional<Address> Accesses::classify(Operation *op, bool mayApproximate) {
  if (isCall(op)) {
    inexact[op].why =
        isFailedAssert(op) ? "an assert may end the program; pass -DNDEBUG"
        : touchesMemory(op)
            ? nameOf(op) + " may touch any part of what its pointers lead to; "
                           "do that work in the loop itself"
            : "";
    return std::nullopt;
  }
  Guard::Reach reach = guard.reachOf(op->getBlock());
  std::optional<Address> address = formulas.address(
      addressOf(op), reach.domain, options.rowTables && reach.isExact);
  if (address && Shapes::fits(op, *address))
    return address;
  if (std::optional<Address> aligned =
          address ? formulas.alignedAddress(addressOf(op), reach.domain,
                                            accessedBytes(op))
                  : std::nullopt)
    return aligned;
  Inexact &entry = inexact[op];
  entry.why =
      address
          ? nameOf(op) +
                " does not move by whole elements; pad or align what holds it"
          : "the address of " + nameOf(op) + " " + formulas.explain().text;
  if (address)
    return std::nullopt;
  if (options.offsetTables && reach.isExact)
    if (address = formulas.tabledAddress(addressOf(op), reach.domain,
                                         accessedBytes(op));
        address && Shapes::fits(op, *address) && repaysScan(*address)) {
      entry.isBounded = true;
      tabled[op] = entry;
      inexact.erase(op);
      return address;
    }
  if (!mayApproximate)
    return std::nullopt;
  address = formulas.possibleAddress(addressOf(op), reach.domain);
  entry.isBounded =
      address && Shapes::fits(op, *address) && isSmallRange(*address);
  return entry.isBounded ? address : std::nullopt;
}

std::optional<Reason>
Accesses::checkAssumedUnwritten(ArrayRef<Operation *> ops) {
  for (Operation *load : unwritten)
    for (Operation *writer : ops) {
      if (guard.overwriteOf(load, writer) == Guard::Overwrite::Never)
        continue;
      // Only the overlap of two different views can be tested.
      if (!shapes.contains(load) || !shapes.contains(writer) ||
          shapes.shareArray(load, writer) ||
          (guard.hoistedLoad(load) && !shapes.canTestWriterFirst(writer)))
        return Reason{
            Blocker::Aliasing,
            nameOf(writer) + " may overwrite " + nameOf(load) +
                "; read that into a local variable first, or use restrict"};
    }
  return std::nullopt;
}

/// Whether a test of pointers leads to `op`, as to each target of a callback.
/// Only one of those runs.
static bool isInTarget(Operation *op) {
  auto branch = op->getParentOfType<scf::IfOp>();
  return branch && (branch.getCondition().getDefiningOp<LLVM::ICmpOp>() ||
                    isInTarget(branch));
}

std::optional<Reason> Accesses::model(ArrayRef<Operation *> ops) {
  if (ops.size() > maxAccesses)
    return Reason{Blocker::Unsupported, "it has more than " +
                                            std::to_string(maxAccesses) +
                                            " loads and stores; split it"};
  all.assign(ops);
  bool mayApproximate =
      options.mayAccesses &&
      std::cmp_less_equal(llvm::count_if(ops, std::not_fn(isInTarget)),
                          options.maxApproximated);
  auto refuse = [](Operation *op, const Inexact &entry) {
    return Reason{isCall(op) ? Blocker::Call : Blocker::NonAffine, entry.why};
  };
  SmallVector<std::optional<Address>, 0> addresses;
  for (Operation *op : ops) {
    addresses.push_back(classify(op, mayApproximate));
    if (!mayApproximate && !inexact.lookup(op).why.empty() &&
        !guard.hoistedLoad(op))
      return refuse(op, inexact[op]);
  }

  // Only now is it known which loads the guard has taken over.
  for (auto [op, address] : llvm::zip_equal(ops, addresses)) {
    if (guard.hoistedLoad(op)) {
      inexact.erase(op);
      if (!guard.isSpeculated(op))
        continue;
      unwritten.insert(op);
    }
    if (address && address->rowLoad)
      unwritten.insert(address->rowLoad);
    if (address)
      shapes.add(op, *address);
  }
  for (Operation *op : shapes.recover())
    inexact[op] = {tabled.contains(op)
                       ? tabled[op].why
                       : nameOf(op) + " shares its memory with accesses of "
                                      "another type; use one type"};
  for (Operation *op : ops)
    if (const Shapes::Element *element = elementOf(op);
        element && element->cases.size() > maxPieces)
      inexact[op] = {
          "the subscripts of " + nameOf(op) +
              " have too many cases; handle the borders in loops of their own",
          true};
  // Two entries of a table may be the same.
  for (auto &[op, entry] : tabled)
    if (shapes.contains(op) && shapes.isWritten(op))
      inexact[op] = entry;

  if (shapes.countOverlapTests() > maxOverlapTests)
    return Reason{Blocker::Aliasing,
                  "it has more than " + std::to_string(maxOverlapTests) +
                      " pairs of arrays that may overlap; declare the pointers "
                      "restrict, or split it"};

  if (!mayApproximate)
    for (const auto &[op, entry] : inexact)
      if (!entry.why.empty() &&
          !(entry.isBounded && tabled.contains(op) && options.mayAccesses))
        return refuse(op, entry);
  return checkAssumedUnwritten(ops);
}

void Accesses::finishGuard() {
  shapes.createViews();
  Operation *function = guard.builder()
                            .getBlock()
                            ->getParentOp()
                            ->getParentOfType<LLVM::LLVMFuncOp>();
  testsErrno = function->hasAttr(spec::errnoAttrName) &&
               llvm::any_of(all, setsOnlyErrno);
  if (testsErrno)
    shapes.requireApartFromErrno(mayBeErrno);
  if (llvm::any_of(inexact,
                   [](const auto &entry) { return !entry.second.isBounded; }))
    elsewhere = spec::ElsewhereOp::create(
        guard.builder(), MemRefType::get({}, guard.builder().getI8Type()));
}

const Shapes::Element *Accesses::elementOf(Operation *op) const {
  return inexact.contains(op) || !shapes.contains(op) ? nullptr
                                                      : &shapes.elementOf(op);
}

bool Accesses::mayMeet(Operation *lhs, Operation *rhs) const {
  auto isTested = [&](Operation *call, Operation *access) {
    return testsErrno && setsOnlyErrno(call) && shapes.contains(access);
  };
  return mayConflict(lhs, rhs) && !isTested(lhs, rhs) && !isTested(rhs, lhs);
}

Operation *Accesses::approximate(Operation *op, Operation *copy, OpBuilder &b) {
  // A root's one error is always the same, so its time only matters to others.
  if (isRootCall(op) && llvm::all_of(all, [&](Operation *other) {
        return isRootCall(other) ||
               (guard.hoistedLoad(other) && guard.comesFirst(other)) ||
               !mayMeet(op, other);
      })) {
    auto root = spec::SqrtOp::create(b, op->getLoc(), copy->getOperand(0),
                                     cast<LLVM::CallOp>(op).getCalleeAttr());
    copy->erase();
    return root;
  }
  const Inexact &entry = inexact.find(op)->second;
  SetVector<Value> arrays;
  if (entry.isBounded)
    arrays.insert(shapes.elementOf(op).view);
  for (Operation *other : all) {
    if (entry.isBounded || guard.hoistedLoad(other) || !mayMeet(op, other))
      continue;
    arrays.insert(shapes.contains(other) ? shapes.elementOf(other).view
                                         : elsewhere);
  }
  bool writes = writesMemory(op) || setsErrno(op);
  auto result = spec::MayAccessOp::create(
      b, op->getLoc(), op->getResultTypes(), arrays.getArrayRef(), writes,
      entry.why.empty() ? nullptr : b.getStringAttr(entry.why));
  OpBuilder inside = OpBuilder::atBlockEnd(&result.getBody().emplaceBlock());
  spec::YieldOp::create(inside, op->getLoc(),
                        inside.insert(copy)->getResults());
  return result;
}
