//===- Addresses.cpp - Pointers as a base and a formula -------------------===//

#include "passes/widen/Formulas.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace dspc;
using std::nullopt;
using std::optional;

bool Formulas::addOffsets(LLVM::GEPOp op, Terms &offset) {
  optional<SmallVector<PointerStep>> steps = stepsOf(op);
  if (!steps)
    return false;
  for (const PointerStep &step : *steps) {
    optional<Terms> terms;
    if (!step.index)
      terms = Terms{{isl.constant(step.count)}};
    else if (step.index.getType().isSignlessInteger() &&
             step.index.getType().getIntOrFloatBitWidth() < spec::indexBits(op))
      terms = exact(step.index, false);
    else if (optional<Formula> formula = evaluate(step.index))
      terms = formula->terms;
    if (!terms)
      return false;
    if (step.isRow)
      for (Term &term : *terms)
        if (term.factors.empty())
          term = {term.index.scale(term.scale), 1, {}, term.varies, true};
    if (!scaleBy(*terms, step.bytes))
      return false;
    llvm::append_range(offset, *terms);
  }
  return true;
}

optional<Address> Formulas::evaluateAddress(Value pointer, bool allowRows) {
  Terms offset;
  while (auto step = pointer.getDefiningOp<LLVM::GEPOp>()) {
    // Each array in a structure is an array of its own.
    if ((keepsInvariantBase || selectsField(step)) &&
        guard.isInvariant(pointer))
      break;
    if (!addOffsets(step, offset))
      return nullopt;
    pointer = step.getBase();
  }
  if (guard.isInvariant(pointer))
    return Address{guard.hoist(pointer), offset, domain};

  auto load = pointer.getDefiningOp<LLVM::LoadOp>();
  optional<Address> table =
      allowRows && load &&
              guard.overwriteOf(load) != Guard::Overwrite::Surely &&
              flatten(offset)
          ? evaluateAddress(load.getAddr(), false)
          : nullopt;
  unknown = pointer;
  if (!table)
    return nullopt;
  // The guard reads all of the table, so it must hold nothing but rows.
  int64_t size = accessedBytes(load);
  optional<isl::pw_aff> row = flatten(table->offset);
  if (!row || !llvm::all_of(table->offset, [&](const Term &term) {
        return term.varies ? std::abs(term.scale) == size
                           : term.scale % size == 0;
      }))
    return nullopt;
  return Address{table->base, offset, domain, row->scale_down(size), load};
}

optional<Address> Formulas::address(Value pointer, const isl::set &domain,
                                    bool allowRows) {
  return tentatively([&] {
    startIn(domain, false);
    return evaluateAddress(pointer, allowRows);
  });
}

optional<Address>
Formulas::alignedAddress(Value pointer, const isl::set &domain, int64_t size) {
  llvm::SaveAndRestore coarse(keepsInvariantBase, true);
  optional<Address> result = address(pointer, domain, false);
  auto isPitch = [](const Term &term) {
    return term.factors.size() == 1 && std::abs(term.scale) == 1;
  };
  auto isOdd = [&](const Term &term) {
    return term.scale % size != 0 &&
           !(term.factors.empty() && toInteger(term.index));
  };
  if (!result || llvm::any_of(result->offset, [&](const Term &term) {
        return isOdd(term) && !isPitch(term);
      }))
    return nullopt;
  for (Term &term : llvm::make_filter_range(result->offset, isOdd)) {
    isl::pw_aff pitch = factors[term.factors.front()],
                quotient = pitch.scale_down(size).floor();
    if (!findFactor(quotient)) {
      ImplicitLocOpBuilder &b = guard.builder();
      Value rest = guard.compute(pitch.mod(size)),
            zero = guard.compute(isl.constant(0));
      guard.require(
          arith::CmpIOp::create(b, arith::CmpIPredicate::eq, rest, zero),
          "a row's bytes are whole elements");
      factors.push_back(quotient);
    }
    term.factors = {findFactor(quotient).value_or(0)};
    term.scale *= size;
  }
  return result;
}

optional<Address> Formulas::possibleAddress(Value pointer,
                                            const isl::set &domain) {
  llvm::SaveAndRestore withData(allowData, true);
  return address(pointer, domain, false);
}

Reason Formulas::explain() const {
  Operation *op = unknown ? unknown.getDefiningOp() : nullptr;
  if (auto load = dyn_cast_if_present<LLVM::LoadOp>(op)) {
    std::string name = quoted(op->getLoc(), "a value in memory");
    if (!guard.isInvariant(load.getAddr()))
      return {Blocker::NonAffine,
              "depends on the data in " + name +
                  "; only counters and fixed values can be followed"};
    if (guard.overwriteOf(load) != Guard::Overwrite::Never)
      return {Blocker::Aliasing,
              "depends on " + name +
                  ", which the nest may write; keep it in a local variable"};
    if (guard.reliesOnStaleLoad(load))
      return {Blocker::Aliasing,
              "depends on " + name +
                  ", which is reached through memory that the nest may write "
                  "first; keep it in a local variable"};
    return {Blocker::ControlFlow, "depends on " + name +
                                      ", which is read only under a condition; "
                                      "read it into a local variable first"};
  }
  if (op && isCall(op))
    return {Blocker::Call, "depends on the result of " +
                               quoted(op->getLoc(), "a call") +
                               "; call it once before the loop"};
  if (isa_and_present<arith::MulIOp>(op) &&
      unknown.getType().getIntOrFloatBitWidth() <= 64)
    return {Blocker::NonAffine, "multiplies a counter by something else that "
                                "changes; make one of them fixed in the nest"};
  if (isa_and_present<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp,
                      arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
                      arith::RemUIOp, arith::AndIOp>(op))
    return {Blocker::NonAffine, "shifts, masks or divides by an amount that is "
                                "not a constant; make it one"};
  if (isa_and_present<scf::IfOp, arith::SelectOp>(op))
    return {Blocker::ControlFlow,
            "depends on a choice that is not made by counters alone; move the "
            "choice out of the loop"};
  if (unknown && (!op || op->getNumRegions() != 0))
    return {Blocker::Induction, "depends on a variable that does not change by "
                                "the same amount in every iteration; "
                                "compute it from the counters"};
  if (isa_and_present<arith::FPToSIOp, arith::FPToUIOp>(op))
    return {Blocker::NonAffine,
            "is computed in floating point; compute it in integers"};
  return {Blocker::NonAffine,
          "is not a sum of counters times fixed amounts, or may wrap around; "
          "write it as such a sum in int or long"};
}
