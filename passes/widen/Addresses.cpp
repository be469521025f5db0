//===- Addresses.cpp - Pointers as a base and a formula -------------------===//

#include "passes/widen/Formulas.h"
#include "support/Remarks.h"
#include <numeric>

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

Value Formulas::settle(Value value) {
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch)
    return value;
  for (Region *region : branch.getRegions())
    if (Guard::Reach reach = guard.reachOf(&region->front());
        !reach.domain.is_null() && reach.isExact &&
        guard.proves(reach.domain, domain))
      return settle(region->front().getTerminator()->getOperand(
          cast<OpResult>(value).getResultNumber()));
  return value;
}

/// Adds up the `terms` that have the same factors.
static Terms mergeTerms(const Terms &terms) {
  Terms merged;
  for (Term term : terms) {
    // A constant keeps its divisors in the scale.
    if (optional<int64_t> number = toInteger(term.index);
        number && llvm::isInt<20>(*number))
      term = {term.index.add_constant(1 - *number), term.scale * *number,
              term.factors};
    Term *same = llvm::find_if(merged, [&](const Term &other) {
      return other.factors == term.factors;
    });
    if (same == merged.end() || term.scale == 0) {
      merged.push_back(term);
      continue;
    }
    int64_t scale = std::gcd(same->scale, term.scale);
    *same = {same->index.scale(same->scale / scale)
                 .add(term.index.scale(term.scale / scale)),
             scale, term.factors, same->varies || term.varies};
  }
  return merged;
}

/// ScalarEvolution has dealt with a fixed step. This is for one that is shorter
/// in the last tile, or that is taken only between two values of the counter.
optional<Terms> Formulas::travelOf(BlockArgument carried) {
  auto loop = cast<scf::ForOp>(carried.getOwner()->getParentOp());
  Guard::Reach reach = guard.reachOf(loop.getBody());
  Value next = loop.getTiedLoopYieldedValue(carried)->get();
  if (auto branch = next.getDefiningOp<scf::IfOp>();
      branch && branch->getParentOp() == loop) {
    unsigned position = cast<OpResult>(next).getResultNumber();
    Value then = branch.thenYield().getOperand(position),
          otherwise = branch.elseYield().getOperand(position);
    if (then != carried && otherwise != carried)
      return nullopt;
    reach = guard.reachOf(then == carried ? branch.elseBlock()
                                          : branch.thenBlock());
    next = then == carried ? otherwise : then;
  }
  isl::set moves = reach.domain.coalesce();
  if (allowData || !reach.isExact || !guard.proves(moves, domain) ||
      count(moves.n_basic_set()) != 1)
    return nullopt;
  Terms steps;
  {
    llvm::SaveAndRestore where(domain, moves);
    llvm::SaveAndRestore pieces(keepPieces, true);
    llvm::SaveAndRestore own(known, decltype(known)());
    for (LLVM::GEPOp step; (step = next.getDefiningOp<LLVM::GEPOp>());
         next = step.getBase())
      if (!addOffsets(step, steps))
        return nullopt;
    if (auto sum = next.getDefiningOp<arith::AddIOp>()) {
      optional<Formula> added = evaluate(sum.getRhs());
      if (!added)
        return nullopt;
      steps = added->terms;
      next = sum.getLhs();
    }
  }
  if (next != carried)
    return nullopt;

  isl::multi_id counter = isl.tuple(loop.getInductionVar());
  isl::set values = moves.intersect(guard.assumptions()).unbind_params(counter);
  isl::pw_aff now = guard.addCounter(loop.getInductionVar()),
              first = values.dim_min(0), last = values.dim_max(0),
              done = now.sub(first)
                         .gist(domain.intersect(guard.assumptions()))
                         .coalesce();
  if (!guard.proves(moves, now.ge_set(first).intersect(now.le_set(last))))
    return nullopt;
  steps = mergeTerms(steps);
  for (Term &step : steps) {
    isl::set early =
        moves.intersect(guard.assumptions()).intersect(now.lt_set(last));
    auto cases =
        piecesOf(step.index.intersect_params(early).gist(early).coalesce());
    if (cases.size() != 1 ||
        !guard.proves(step.index.eq_set(cases.front().second), early))
      return nullopt;
    isl::pw_aff each = cases.front().second;
    if (optional<int64_t> number = toInteger(each)) {
      step.index = done.scale(*number);
    } else if (!step.varies) {
      auto factor = addFactor(each);
      step.factors.insert(llvm::lower_bound(step.factors, factor), factor);
      step.index = done;
    } else {
      return nullopt;
    }
    step.varies = true;
  }
  return steps;
}

optional<Address> Formulas::evaluateAddress(Value pointer, bool allowRows) {
  Terms offset;
  while (auto step = (pointer = settle(pointer)).getDefiningOp<LLVM::GEPOp>()) {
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
  if (auto carried = dyn_cast<BlockArgument>(pointer)) {
    auto loop = cast<scf::ForOp>(carried.getOwner()->getParentOp());
    optional<Terms> travel = travelOf(carried);
    optional<Address> start =
        travel ? evaluateAddress(loop.getTiedLoopInit(carried)->get(), false)
               : nullopt;
    unknown = start ? unknown : pointer;
    if (start && travel)
      llvm::append_range(start->offset, llvm::concat<Term>(*travel, offset));
    return start;
  }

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
    divideFactor(term, size, "a row's bytes are whole elements");
    term.scale *= size;
  }
  return result;
}

optional<Address> Formulas::tabledAddress(Value pointer, const isl::set &domain,
                                          int64_t size) {
  // So that the guard's products fit twice the width of a pointer.
  constexpr int64_t maxScale = 1 << 24, maxScaleOfFactor = 1 << 10;
  auto load = unknown ? unknown.getDefiningOp<LLVM::LoadOp>() : nullptr;
  if (!load || !load.getType().isSignlessInteger() ||
      load.getType().getIntOrFloatBitWidth() > spec::indexBits(load) ||
      load.getAlignment() < accessedBytes(load) ||
      guard.overwriteOf(load) == Guard::Overwrite::Surely)
    return nullopt;
  llvm::SaveAndRestore blame(unknown);
  return tentatively([&]() -> optional<Address> {
    int64_t bytes = accessedBytes(load);
    optional<Address> table = address(load.getAddr(), domain, false);
    optional<isl::pw_aff> position = table ? flatten(table->offset) : nullopt;
    if (!table || !position || toInteger(position->mod(bytes)) != 0)
      return nullopt;
    llvm::SaveAndRestore<Value> own(entry, load);
    isEntryUnsigned =
        llvm::any_of(load->getUsers(), llvm::IsaPred<arith::ExtUIOp>);
    size_t checks = rangeChecks.size();
    optional<Address> result = address(pointer, domain, false);
    auto hasEntry = [&](const Term &term) {
      return !term.index.involves_param(isl.id(entry)).is_false();
    };
    if (!result || rangeChecks.size() != checks ||
        llvm::count_if(result->offset, hasEntry) != 1)
      return nullopt;
    Term *term = llvm::find_if(result->offset, hasEntry);
    optional<Coefficients> linear = coefficientsOf(term->index);
    int64_t scale = 0;
    if (!linear || linear->terms.size() != 1 || linear->constant != 0 ||
        term->factors.size() > 1 ||
        llvm::MulOverflow(linear->terms.front().second, term->scale, scale) ||
        scale % size != 0 ||
        std::abs(scale) > (term->factors.empty() ? maxScale : maxScaleOfFactor))
      return nullopt;
    result->offsets = {table->base,
                       IntegerType::get(load.getContext(), 8 * bytes,
                                        isEntryUnsigned ? IntegerType::Unsigned
                                                        : IntegerType::Signed),
                       scale, term->factors};
    result->offset.erase(term);
    result->row = position->scale_down(bytes);
    result->rowLoad = load;
    return result;
  });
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

void Formulas::divideFactor(Term &term, int64_t divisor, const Twine &reason) {
  isl::pw_aff pitch = factors[term.factors.front()],
              quotient = pitch.scale_down(divisor).floor();
  if (!findFactor(quotient)) {
    ImplicitLocOpBuilder &b = guard.builder();
    Value rest = guard.compute(pitch.mod(divisor)),
          zero = guard.compute(isl.constant(0));
    guard.require(
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, rest, zero), reason);
  }
  term.factors = {addFactor(quotient)};
}

/// `(i * n + 32 * j) / 32`, for rows that are made of whole groups.
optional<Terms> Formulas::divideRows(Operation *op) {
  APInt number;
  if (!isa<arith::DivSIOp, arith::DivUIOp>(op) ||
      guard.isInvariant(op->getResult(0)) ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&number)) ||
      !number.isStrictlyPositive() || !number.isIntN(16))
    return nullopt;
  int64_t divisor = number.getSExtValue();
  optional<Formula> dividend = evaluate(op->getOperand(0));
  auto isWhole = [&](const Term &term) {
    return term.scale % divisor == 0 || toInteger(term.index) == 0;
  };
  if (!dividend || flatten(dividend->terms) ||
      llvm::none_of(
          dividend->terms,
          [&](const Term &term) { return term.varies && isWhole(term); }) ||
      !llvm::all_of(dividend->terms, [&](const Term &term) {
        return isWhole(term) || term.factors.size() == 1;
      }))
    return nullopt;
  optional<Terms> terms = exact(op->getOperand(0), isa<arith::DivUIOp>(op));
  if (!terms)
    return nullopt;
  for (Term &term : *terms)
    if (isWhole(term))
      term.scale /= divisor;
    else
      divideFactor(term, divisor, "a row is made of whole groups");
  return terms;
}
