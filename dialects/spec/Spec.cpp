//===- Spec.cpp - Code that is specialized under run-time checks ----------===//

#include "dialects/spec/Spec.h"
#include "machines/Levels.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include "dialects/spec/Layout.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace dspc::spec;

// A view's base has one possible type, which the syntax leaves out.
static ParseResult parsePointer(OpAsmParser &parser, Type &type) {
  type = LLVM::LLVMPointerType::get(parser.getContext());
  return success();
}
static void printPointer(OpAsmPrinter &, Operation *, Type) {}

static ParseResult parseConstants(OpAsmParser &parser,
                                  DenseI64ArrayAttr &constants) {
  SmallVector<int64_t> values;
  ParseResult result =
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        int64_t &value = values.emplace_back(noConstant);
        return succeeded(parser.parseOptionalQuestion())
                   ? ParseResult(success())
                   : parser.parseInteger(value);
      });
  constants = parser.getBuilder().getDenseI64ArrayAttr(values);
  return result;
}
static void printConstants(OpAsmPrinter &printer, Operation *,
                           DenseI64ArrayAttr constants) {
  printer << '[';
  llvm::interleaveComma(constants.asArrayRef(), printer, [&](int64_t value) {
    printer << (value == noConstant ? "?" : std::to_string(value));
  });
  printer << ']';
}

#include "dialects/spec/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/spec/Attrs.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/spec/Ops.cpp.inc"

namespace {
/// C has arrays of pointers.
struct PointerElement
    : MemRefElementTypeInterface::ExternalModel<PointerElement,
                                                LLVM::LLVMPointerType> {};

struct AliasNames : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;
  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<TargetAttr>(attr))
      return AliasResult::NoAlias;
    os << "target";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void SpecDialect::initialize() {
  addAttributes<CloneAttr, CoreAttr, OptionsAttr, PlanAttr, TargetAttr>();
  addOperations<
#define GET_OP_LIST
#include "dialects/spec/Ops.cpp.inc"
      >();
  addInterfaces<AliasNames>();
  layouts = std::make_shared<Layouts>();
  LLVM::LLVMPointerType::attachInterface<PointerElement>(*getContext());
}

LogicalResult SpecDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attr) {
  StringRef name = attr.getName();
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError("needs ") << what << " for '" << name << "'";
  };
  if (name == targetAttrName)
    return expect(isa<TargetAttr>(attr.getValue()), "a #spec.target");
  if (auto list = dyn_cast<ArrayAttr>(attr.getValue()); name == widerAttrName)
    return expect(list && llvm::all_of(list,
                                       [](Attribute each) {
                                         auto target =
                                             dyn_cast<TargetAttr>(each);
                                         return target && target.getLevel();
                                       }),
                  "a list of targets with a level");
  if (name == optionsAttrName)
    return expect(isa<ModuleOp>(op) && isa<OptionsAttr>(attr.getValue()),
                  "to be a module with a #spec.options");
  if (name == stageAttrName)
    return expect(isa<ModuleOp>(op) &&
                      attr.getValue() ==
                          StringAttr::get(op->getContext(), "mapped"),
                  "to be a module with the text \"mapped\"");
  if (name == cloneAttrName)
    return expect(isa<FunctionOpInterface>(op) &&
                      isa<CloneAttr>(attr.getValue()),
                  "to be a function with a #spec.clone");
  if (name == easedAttrName || name == errnoAttrName)
    return expect(isa<UnitAttr>(attr.getValue()), "no value");
  if (name == declinedAttrName)
    return expect(isa<StringAttr>(attr.getValue()), "a reason");
  if (name == nestAttrName) {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
    return expect(function && !function.isExternal() &&
                      function.getFunctionType().getReturnType().isInteger(1),
                  "to be an llvm.func that has a body and returns i1");
  }
  if (name == threadsAttrName)
    return expect(isa<UnitAttr>(attr.getValue()) && op->getNumResults() == 0 &&
                      llvm::is_contained({"affine.for", "scf.for"},
                                         op->getName().getStringRef()),
                  "to be a loop without results, and no value");
  auto request = [&](bool isValid, StringRef what) {
    bool isServed = op->getName().getStringRef() == "affine.for" &&
                    op->getParentOfType<VersionOp>();
    return isValid ? expect(isServed, "to be an affine.for in a spec.version")
                   : expect(false, what);
  };
  if (name == packAttrName || name == borderAttrName)
    return request(isa<UnitAttr>(attr.getValue()), "no value");
  auto number = dyn_cast<IntegerAttr>(attr.getValue());
  int64_t count =
      number && number.getType().isSignlessInteger(64) ? number.getInt() : 0;
  if (name == aliveAttrName)
    return request(number && count >= 0 && count < op->getNumResults() &&
                       getElementTypeOrSelf(op->getResult(count)).isInteger(1),
                   "the position of a carried i1");
  if (name == tripsAttrName)
    return expect(count >= 1 && isa<LoopLikeOpInterface>(op),
                  "to be a loop with a positive number");
  if (name == lanesAttrName)
    return request(count >= 2 && count <= 1024 && llvm::isPowerOf2_64(count),
                   "a power of two from 2 to 1024");
  if (name == jamAttrName || name == unrolledAttrName)
    return request(count >= 2 && count <= 64, "a number from 2 to 64");
  return op->emitOpError("has the unknown attribute '") << name << "'";
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned vectorBits, unsigned registers,
                                 unsigned l1, unsigned l2, unsigned, bool,
                                 CoreAttr core, unsigned bufferBytes,
                                 StringAttr level) {
  if (level && !findVectorLevel(level))
    return emitError() << "unknown level " << level;
  if (vectorBits != 0 && (!llvm::isPowerOf2_32(vectorBits) || vectorBits < 64 ||
                          vectorBits > 2048))
    return emitError() << "vector_bits must be 0, or a power of two from 64 "
                          "to 2048";
  if (registers < 4 || l1 < 1024 || l2 < l1)
    return emitError() << "a target needs at least 4 registers, 1024 bytes of "
                          "l1, and an l2 no smaller than its l1";
  if (bufferBytes > 1U << 20)
    return emitError() << "buffer_bytes must be at most 1048576";
  if (core && vectorBits != 0)
    return emitError() << "a target with a scalar core has no vector_bits";
  return success();
}

TargetAttr TargetAttr::of(const Target &target, unsigned bufferBytes,
                          MLIRContext &context) {
  CoreAttr core;
  if (const std::optional<Target::Core> &own = target.core)
    core = CoreAttr::get(&context, own->registers, own->floatBits, own->alu,
                         own->load, own->mul, own->div, own->fp, own->fpDiv,
                         own->branch);
  return get(&context, target.vectorBits, target.registers, target.l1,
             target.l2, target.maskedBits, target.fma, core, bufferBytes, {});
}

dspc::Target TargetAttr::getTarget() const {
  Target target = {getVectorBits(), getRegisters(), getL1(),     getL2(),
                   getMaskedBits(), getFma(),       std::nullopt};
  if (CoreAttr core = getCore())
    target.core = {core.getRegisters(), core.getFloatBits(), core.getAlu(),
                   core.getLoad(),      core.getMul(),       core.getDiv(),
                   core.getFp(),        core.getFpDiv(),     core.getBranch()};
  return target;
}

TargetAttr dspc::spec::targetOf(Operation *op) {
  // A version's own target does not hold for its original.
  bool isOriginal = false;
  for (Operation *at = op; at; at = at->getParentOp()) {
    if (auto target = at->getAttrOfType<TargetAttr>(targetAttrName);
        target && !isOriginal)
      return target;
    auto version = dyn_cast_or_null<VersionOp>(at->getParentOp());
    isOriginal = version && at->getParentRegion() == &version.getOriginal();
  }
  return TargetAttr::get(op->getContext(), 0, 16, 32 << 10, 256 << 10, 0, false,
                         {}, defaultBufferBytes, {});
}

unsigned dspc::spec::indexBits(Operation *op) {
  return DataLayout::closest(op).getTypeSizeInBits(
      LLVM::LLVMPointerType::get(op->getContext()));
}

bool dspc::spec::mayWrite(Operation *op) {
  if (isa<RequireOp, RaceOp, ExpectOp, CandidateOp, BoundsOp>(op))
    return false;
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [](const auto &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect());
  });
}

bool dspc::spec::needsVersion(Operation &root) {
  return root
      .walk<WalkOrder::PreOrder>([](Operation *op) {
        if (isa<VersionOp>(op))
          return WalkResult::skip();
        return WalkResult(failure(isa<scf::ForOp, scf::WhileOp, ExpectOp>(op)));
      })
      .wasInterrupted();
}

SmallVector<Operation *> dspc::spec::nestIn(Block &block) {
  auto last = llvm::find_if(llvm::reverse(block), needsVersion);
  if (last == block.rend())
    return {};
  // Loads that recovery took out of the loops are compared with those it left.
  auto first = llvm::find_if(block, [](Operation &op) {
    return isa<LLVM::LoadOp>(op) || needsVersion(op);
  });
  return llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(first, std::next(last->getIterator()))));
}

Location dspc::spec::locate(ArrayRef<Operation *> nest) {
  const auto *loop = llvm::find_if(
      nest, [](Operation *op) { return op->getNumRegions() != 0; });
  return (loop == nest.end() ? nest.front() : *loop)->getLoc();
}

SmallVector<Value> dspc::spec::usedAfter(ArrayRef<Operation *> ops) {
  SmallVector<Value> results;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            Operation *ancestor = op->getBlock()->findAncestorOpInBlock(*user);
            return !ancestor || ops.back()->isBeforeInBlock(ancestor);
          }))
        results.push_back(result);
  return results;
}

SmallVector<VersionOp> dspc::spec::versionsIn(Operation *root) {
  SmallVector<VersionOp> versions;
  root->walk([&](VersionOp version) { versions.push_back(version); });
  return versions;
}

SmallVector<VersionOp> dspc::spec::unplannedVersionsIn(Operation *root) {
  return llvm::filter_to_vector(versionsIn(root), [](VersionOp version) {
    return !version.getPlan() && !version.getCycles();
  });
}

LogicalResult VersionOp::verifyRegions() {
  for (Region *region : getRegions())
    if (region->front().getTerminator()->getOperandTypes() != getResultTypes())
      return emitOpError("has a region that does not yield its result types");
  for (Operation &op : getOriginal().front())
    if (isa<RequireOp>(op))
      return op.emitOpError("cannot stand in the original region");
  bool written = false;
  for (Operation &op : getCode()) {
    if (written && isa<RequireOp>(op))
      return op.emitOpError("comes after a write, which the original code "
                            "would repeat");
    written = written || isa<ScratchOp>(op) || mayWrite(&op);
  }
  return success();
}

void VersionOp::revert() {
  Block &original = getOriginal().front();
  Operation *yield = original.getTerminator();
  replaceAllUsesWith(yield->getOperands());
  yield->erase();
  (*this)->getBlock()->getOperations().splice((*this)->getIterator(),
                                              original.getOperations());
  erase();
}

void VersionOp::takeOriginal(ArrayRef<Operation *> ops, ValueRange results) {
  Block &original = getOriginal().front();
  for (Operation *op : ops)
    op->moveBefore(&original, original.end());
  for (auto [inner, outer] : llvm::zip_equal(results, getResults()))
    Value(inner).replaceUsesWithIf(outer, [&](OpOperand &use) {
      return !(*this)->isAncestor(use.getOwner());
    });
  auto b = OpBuilder::atBlockEnd(&original);
  YieldOp::create(b, ops.back()->getLoc(), results);
}

VersionOp VersionOp::duplicate(IRMapping &copies) {
  VersionOp copy = OpBuilder(*this).cloneWithoutRegions(*this);
  getSpecialized().cloneInto(&copy.getSpecialized(), copies);
  copy.getOriginal().emplaceBlock();
  copy.takeOriginal({*this}, getResults());
  return copy;
}

bool VersionOp::isPending() {
  return getCode()
      .walk([](ExpectOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool VersionOp::isApproximated() {
  return getCode()
      .walk([](MayAccessOp op) {
        return WalkResult(failure(op.getReason().has_value()));
      })
      .wasInterrupted();
}

VersionOp VersionOp::getGeneral() {
  if (!getWhen())
    return *this;
  auto next = getOriginal().getOps<VersionOp>();
  return next.empty() ? nullptr : (*next.begin()).getGeneral();
}

LogicalResult SatisfiesOp::verify() {
  IntegerSet set = getSet();
  if (set.getNumDims() != 0 || set.getNumSymbols() != getSymbols().size())
    return emitOpError("needs a set with no dimensions and ")
           << getSymbols().size() << " symbols";
  if (!llvm::all_of(set.getConstraints(),
                    [](AffineExpr expr) { return expr.isPureAffine(); }))
    return emitOpError("needs affine constraints");
  return success();
}

static LogicalResult verifyElement(Operation *op, MemRefType type) {
  Type element = type.getElementType();
  if (element.isSignlessInteger() ||
      LLVM::isCompatibleFloatingPointType(element) ||
      isa<LLVM::LLVMPointerType>(element))
    return success();
  return op->emitOpError("needs integer, float or pointer elements, got ")
         << element;
}

LogicalResult ViewOp::verify() {
  if (getBase().getType() != LLVM::LLVMPointerType::get(getContext()))
    return emitOpError("needs an !llvm.ptr as its base");
  MemRefType type = getType();
  if (getNumOperands() != 1 + 3 * type.getRank())
    return emitOpError("needs one first subscript, last subscript and stride "
                       "for each of its ")
           << type.getRank() << " dimensions";
  if (!llvm::isPowerOf2_64(getAlignment()) || getAlignment() > 4096)
    return emitOpError("needs an alignment that is a power of two up to 4096");
  auto [strides, offset] = type.getStridesAndOffset();
  if (getRows() && (strides != ArrayRef{ShapedType::kDynamic, int64_t(1)} ||
                    !matchPattern(getStrides().front(), m_One())))
    return emitOpError(
        "needs two strides of 1 for rows, and the type strided<[?, 1]>");
  if (offset != 0)
    return emitOpError("needs a type without an offset");
  for (auto [stated, stride] : llvm::zip_equal(strides, getStrides())) {
    APInt value;
    if (ShapedType::isStatic(stated) &&
        (!matchPattern(stride, m_ConstantInt(&value)) ||
         value.getSExtValue() != stated))
      return emitOpError("has a stride that is not the ")
             << stated << " of its type";
  }
  return verifyElement(*this, type);
}

bool ViewOp::hasTable() {
  return getRows() || getBase().getDefiningOp<OffsetsOp>();
}

LogicalResult OffsetsOp::verify() {
  Type pointer = LLVM::LLVMPointerType::get(getContext());
  if (!llvm::all_equal(
          {getBase().getType(), getTable().getType(), getType(), pointer}))
    return emitOpError("needs !llvm.ptr for its base, table and result");
  if (!llvm::is_contained({8U, 16U, 32U, 64U},
                          getEntry().getIntOrFloatBitWidth()) ||
      getEntry().isSignlessInteger())
    return emitOpError(
        "needs signed or unsigned entries of 8, 16, 32 or 64 bits");
  for (Operation *user : getResult().getUsers()) {
    auto view = dyn_cast<ViewOp>(user);
    auto isUnsuited = [](Operation *access) {
      return isa<DistinctOp>(access) ||
             (!isa<MayAccessOp, DisjointOp>(access) && mayWrite(access));
    };
    if (!view || view.getRows() || view.getType().getRank() < 2 ||
        ShapedType::isStatic(
            view.getType().getStridesAndOffset().first.front()) ||
        llvm::any_of(view->getUsers(), isUnsuited))
      return emitOpError("is only for views that are read, with a first stride "
                         "of '?' and another");
  }
  return success();
}

static LogicalResult verifyViews(Operation *op) {
  for (Value operand : op->getOperands())
    if (!operand.getDefiningOp<ViewOp>())
      return op->emitOpError("needs operands that come from spec.view");
  return success();
}

LogicalResult DisjointOp::verify() { return verifyViews(*this); }

LogicalResult DistinctOp::verify() { return verifyViews(*this); }

LogicalResult ScratchOp::verify() {
  auto version = (*this)->getParentOfType<VersionOp>();
  if (!version ||
      !version.getSpecialized().isAncestor((*this)->getParentRegion()))
    return emitOpError(
        "must stand in the specialized region of a spec.version");
  if (!getType().getLayout().isIdentity())
    return emitOpError("needs a dense layout");
  return verifyElement(*this, getType());
}

static LogicalResult verifyIsInNest(Operation *op) {
  auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
  if (!function || !function->hasAttr(nestAttrName))
    return op->emitOpError("must stand in a spec.nest function");
  return success();
}

LogicalResult ExpectOp::verify() { return verifyIsInNest(*this); }

LogicalResult CandidateOp::verify() {
  constexpr size_t maxVersions = 64;
  if (getConstants().size() > maxVersions)
    return emitOpError("asks for more than ") << maxVersions << " versions";
  for (int64_t constant : getConstants())
    if (constant != noConstant &&
        !llvm::isIntN(getValue().getType().getWidth(), constant))
      return emitOpError("has the constant ")
             << constant << ", which does not fit its type";
  return verifyIsInNest(*this);
}

LogicalResult BoundsOp::verify() {
  if (getMin() > getMax())
    return emitOpError("needs a min that is no more than its max");
  return success();
}

LogicalResult ErrnoOp::verify() {
  if (getType() != LLVM::LLVMPointerType::get(getContext()))
    return emitOpError("gives an !llvm.ptr");
  return success();
}

LogicalResult MayAccessOp::verifyRegions() {
  Block &body = getBody().front();
  if (body.empty() || !isa<YieldOp>(body.back()) ||
      body.back().getOperandTypes() != getResultTypes())
    return emitOpError("needs a region that yields its result types");
  return success();
}
