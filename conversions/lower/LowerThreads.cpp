//===- LowerThreads.cpp - Shared loops to calls of the OpenMP runtime -----===//
//
//   f.loop(begin, end, values...)        runs the iterations of one range
//   f.thread(id *, _, trips, values *)   takes ranges from the runtime
//
// The entry points are those of LLVM's runtime alone, so that a link with GCC's
// fails. The threads of that one ignore the caller's rounding and flush-to-zero
// modes, and a forked child waits for them for ever.
//
//===----------------------------------------------------------------------===//

#include "conversions/lower/Outline.h"
#include "conversions/lower/Passes.h"
#include "dialects/spec/Spec.h"
#include "support/Speculation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERTHREADSPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// With fewer instructions than this, waking the threads costs more than they
/// save.
static constexpr int64_t minWork = 200000;
/// The guess for a loop whose bounds are not known beforehand.
static constexpr int64_t unknownTrips = 16;
/// The runtime's number for ranges that shrink as the loop nears its end.
static constexpr int64_t guidedSchedule = 36;

static Value tripsOf(ImplicitLocOpBuilder &b, Value lower, Value upper,
                     Value step) {
  Value length =
      arith::SubIOp::create(b, arith::MaxSIOp::create(b, lower, upper), lower);
  Value slack =
      arith::SubIOp::create(b, step, arith::ConstantIndexOp::create(b, 1));
  return arith::DivUIOp::create(b, arith::AddIOp::create(b, length, slack),
                                step);
}

namespace {
/// Writes code that estimates the instructions of a loop, taking the middle
/// iteration of each level for all of them. It counts in integers, up to
/// `minWork`, since floats would raise exceptions that the program can see.
class WorkEstimate {
public:
  WorkEstimate(scf::ForOp root, ImplicitLocOpBuilder &b) : root(root), b(b) {}

  Value of(scf::ForOp loop) {
    Value lower = early(loop.getLowerBound()),
          upper = early(loop.getUpperBound()), step = early(loop.getStep());
    Value count = number(unknownTrips);
    if (lower && upper && step) {
      Value trips = tripsOf(b, lower, upper, step);
      Value half = arith::ShRUIOp::create(b, trips,
                                          arith::ConstantIndexOp::create(b, 1));
      copies.map(
          loop.getInductionVar(),
          arith::AddIOp::create(b, lower, arith::MulIOp::create(b, half, step))
              .getResult());
      count = arith::IndexCastUIOp::create(b, b.getI64Type(), trips);
    }
    return times(count, of(loop.getRegion()));
  }

private:
  Value number(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 64);
  }

  Value times(Value count, Value work) {
    auto capped = [&](Value value) {
      return b.createOrFold<arith::MinUIOp>(value, number(minWork));
    };
    Value first = capped(count);
    return arith::MulIOp::create(b, first, capped(work));
  }

  /// `value` before the root, or null if that is not known there.
  Value early(Value value) {
    if (root.isDefinedOutsideOfLoop(value) || copies.contains(value))
      return copies.lookupOrDefault(value);
    Operation *op = value.getDefiningOp();
    if (!op || !maySpeculate(op) ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return early(operand); }))
      return {};
    // The middle of a loop that is empty may be any number.
    b.clone(*op, copies)->removeAttr("overflowFlags");
    return copies.lookup(value);
  }

  Value of(Region &region) {
    int64_t own = 0;
    SmallVector<Value> parts;
    for (Operation &op : region.getOps()) {
      if (auto loop = dyn_cast<scf::ForOp>(op)) {
        parts.push_back(of(loop));
      } else if (auto branch = dyn_cast<scf::IfOp>(op);
                 branch && early(branch.getCondition())) {
        Value then = of(branch.getThenRegion()),
              otherwise = of(branch.getElseRegion());
        parts.push_back(arith::SelectOp::create(b, early(branch.getCondition()),
                                                then, otherwise));
      } else if (op.getNumRegions() != 0) {
        for (Region &inner : op.getRegions()) {
          Value work = of(inner);
          parts.push_back(
              isa<scf::WhileOp>(op) ? times(number(unknownTrips), work) : work);
        }
      } else {
        own += instructionsIn(&op);
      }
    }
    Value sum = number(own);
    for (Value part : parts)
      sum = arith::AddIOp::create(b, sum, part);
    return sum;
  }

  /// Addresses and constants mostly cost nothing.
  static int64_t instructionsIn(Operation *op) {
    if (op->getNumResults() != 1)
      return isa<LLVM::StoreOp>(op) ? 1 : 0;
    Type type = op->getResult(0).getType();
    if (op->hasTrait<OpTrait::ConstantLike>() || isa<arith::IndexCastOp>(op) ||
        isa<IndexType, LLVM::LLVMPointerType>(type))
      return 0;
    auto vector = dyn_cast<VectorType>(type);
    return vector ? std::max<int64_t>(1, vector.getNumElements() / 8) : 1;
  }

  scf::ForOp root;
  ImplicitLocOpBuilder &b;
  IRMapping copies;
};

class ThreadLowering {
public:
  ThreadLowering(scf::ForOp loop, SymbolTable &symbols)
      : loop(loop), symbols(symbols), b(loop.getLoc(), loop),
        pointer(LLVM::LLVMPointerType::get(b.getContext())),
        word(b.getIntegerType(spec::indexBits(loop))) {}

  LogicalResult run(bool force) {
    Value trips =
        tripsOf(b, loop.getLowerBound(), loop.getUpperBound(), loop.getStep());
    Value work = WorkEstimate(loop, b).of(loop);
    Value pays = arith::CmpIOp::create(
        b, arith::CmpIPredicate::uge, work,
        arith::ConstantIntOp::create(b, force ? 0 : minWork, 64));
    pays = arith::AndIOp::create(
        b, pays,
        arith::CmpIOp::create(b, arith::CmpIPredicate::ugt, trips,
                              arith::ConstantIndexOp::create(b, 1)));
    branch = scf::IfOp::create(b, LLVM::FreezeOp::create(b, pays),
                               /*withElseRegion=*/true);
    func::FuncOp range = outlineLoop();
    func::FuncOp thread = createThread(range);

    b.setInsertionPointToStart(branch.elseBlock());
    callRange(range, arith::ConstantIndexOp::create(b, 0), trips, values);

    b.setInsertionPointToStart(
        &branch->getParentOfType<FunctionOpInterface>().front());
    Value shared = allocate(record());
    b.setInsertionPointToStart(branch.thenBlock());
    for (auto [position, value] : llvm::enumerate(values))
      LLVM::StoreOp::create(b,
                            value.getType().isIndex() ? toWord(value) : value,
                            fieldOf(shared, position));
    Value address = UnrealizedConversionCastOp::create(
                        b, pointer,
                        func::ConstantOp::create(b, thread.getFunctionType(),
                                                 SymbolRefAttr::get(thread))
                            .getResult())
                        .getResult(0);
    // The runtime leaves its own failures in `errno` as it starts.
    Value place = callRuntime("__errno_location", pointer, {});
    Value saved = load(b.getI32Type(), place);
    // The last two go on to each thread.
    callRuntime("__kmpc_fork_call", {},
                {LLVM::ZeroOp::create(b, pointer),
                 arith::ConstantIntOp::create(b, 2, 32), address, toWord(trips),
                 shared},
                /*varying=*/2);
    LLVM::StoreOp::create(b, saved, place);
    return success(isDeclared);
  }

private:
  Value toWord(Value index) {
    return arith::IndexCastOp::create(b, word, index);
  }
  Value load(Type type, Value address) {
    Value value =
        LLVM::LoadOp::create(b, type.isIndex() ? word : type, address);
    return type.isIndex() ? arith::IndexCastOp::create(b, type, value) : value;
  }
  Value allocate(Type type) {
    return LLVM::AllocaOp::create(b, pointer, type,
                                  arith::ConstantIntOp::create(b, word, 1));
  }
  Type record() {
    return LLVM::LLVMStructType::getLiteral(
        b.getContext(), llvm::map_to_vector(values, [&](Value value) {
          return value.getType().isIndex() ? word : value.getType();
        }));
  }
  Value fieldOf(Value shared, size_t position) {
    return LLVM::GEPOp::create(
        b, pointer, record(), shared,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(position)});
  }

  void callRange(func::FuncOp range, Value begin, Value end, ValueRange rest) {
    SmallVector<Value> arguments = {begin, end};
    llvm::append_range(arguments, rest);
    func::CallOp::create(b, range, arguments);
  }

  /// Without a `result`, the function returns nothing. The last `varying`
  /// arguments are passed as for `...`.
  Value callRuntime(const Twine &name, Type result, ValueRange arguments,
                    size_t varying = 0) {
    FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
        b, symbols.getOp(), name.str(),
        llvm::to_vector(arguments.drop_back(varying).getTypes()),
        result ? result : LLVM::LLVMVoidType::get(b.getContext()),
        /*isVarArg=*/varying != 0);
    if (succeeded(callee))
      return LLVM::CallOp::create(b, *callee, arguments).getResult();
    isDeclared = false;
    return result ? LLVM::PoisonOp::create(b, result) : Value();
  }

  func::FuncOp outlineLoop() {
    Region body;
    Block *entry =
        b.createBlock(&body, {}, {b.getIndexType(), b.getIndexType()},
                      {b.getLoc(), b.getLoc()});
    // Each thread needs its own of the buffers that only the loop uses.
    SetVector<Operation *> buffers;
    loop.walk([&](LLVM::LifetimeStartOp start) {
      buffers.insert(start.getPtr().getDefiningOp());
    });
    for (Operation *buffer : buffers)
      buffer->moveBefore(entry, entry->end());
    auto counterAt = [&](Value iteration) -> Value {
      return arith::AddIOp::create(
          b, loop.getLowerBound(),
          arith::MulIOp::create(b, iteration, loop.getStep()));
    };
    Value begin = counterAt(entry->getArgument(0)),
          end = counterAt(entry->getArgument(1));
    loop.setLowerBound(begin);
    loop.setUpperBound(end);
    loop->moveBefore(entry, entry->end());
    func::ReturnOp::create(b);
    values = isolate(body, b);
    return createFunction(body, {}, branch, ".loop", symbols);
  }

  func::FuncOp createThread(func::FuncOp range) {
    Region body;
    Block *entry = b.createBlock(&body, {}, {pointer, pointer, word, pointer},
                                 SmallVector<Location>(4, b.getLoc()));
    Value begin = allocate(word), last = allocate(word), step = allocate(word),
          isFinal = allocate(b.getI32Type());
    SmallVector<Value> own;
    for (auto [position, value] : llvm::enumerate(values))
      own.push_back(
          load(value.getType(), fieldOf(entry->getArgument(3), position)));
    Value place = LLVM::ZeroOp::create(b, pointer),
          id = load(b.getI32Type(), entry->getArgument(0)),
          one = arith::ConstantIntOp::create(b, word, 1);
    // The runtime's ranges include their ends; here they count from 1.
    unsigned bytes = word.getIntOrFloatBitWidth() / 8;
    callRuntime("__kmpc_dispatch_init_" + Twine(bytes), {},
                {place, id, arith::ConstantIntOp::create(b, guidedSchedule, 32),
                 one, entry->getArgument(2), one, one});
    auto ranges = scf::WhileOp::create(b, TypeRange(), ValueRange());
    func::ReturnOp::create(b);

    b.createBlock(&ranges.getBefore());
    Value found =
        callRuntime("__kmpc_dispatch_next_" + Twine(bytes), b.getI32Type(),
                    {place, id, isFinal, begin, last, step});
    scf::ConditionOp::create(
        b, arith::TruncIOp::create(b, b.getI1Type(), found), ValueRange());
    b.createBlock(&ranges.getAfter());
    Value first = load(b.getIndexType(), begin);
    first =
        arith::SubIOp::create(b, first, arith::ConstantIndexOp::create(b, 1));
    callRange(range, first, load(b.getIndexType(), last), own);
    scf::YieldOp::create(b);
    return createFunction(body, {}, branch, ".thread", symbols);
  }

  scf::ForOp loop;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;
  Type pointer, word;
  /// Stands where the loop stood.
  scf::IfOp branch;
  /// What the loop takes from outside.
  SmallVector<Value> values;
  bool isDeclared = true;
};

struct LowerThreads : dspc::impl::LowerThreadsPassBase<LowerThreads> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<scf::ForOp> loops;
    getOperation().walk([&](scf::ForOp loop) {
      if (loop->removeAttr(spec::threadsAttrName) &&
          loop.getInductionVar().getType().isIndex() &&
          loop->getParentOfType<FunctionOpInterface>())
        loops.push_back(loop);
    });
    SymbolTable symbols(getOperation());
    for (scf::ForOp loop : loops)
      if (failed(ThreadLowering(loop, symbols).run(force)))
        return signalPassFailure();
  }
};
} // namespace
