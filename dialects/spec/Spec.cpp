//===- Spec.cpp - Code that is specialized under run-time checks ----------===//

#include "dialects/spec/Spec.h"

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
  addAttributes<CoreAttr, TargetAttr>();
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
  if (name == lanesAttrName)
    return request(count >= 2 && count <= 1024 && llvm::isPowerOf2_64(count),
                   "a power of two from 2 to 1024");
  if (name == jamAttrName)
    return request(count >= 2 && count <= 64, "a number from 2 to 64");
  return op->emitOpError("has the unknown attribute '") << name << "'";
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned vectorBits, unsigned registers,
                                 unsigned l1, unsigned l2, unsigned, bool,
                                 CoreAttr core, unsigned bufferBytes) {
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

TargetAttr dspc::spec::targetOf(Operation *op) {
  for (Operation *at = op; at; at = at->getParentOp())
    if (auto target = at->getAttrOfType<TargetAttr>(targetAttrName))
      return target;
  return TargetAttr::get(op->getContext(), 0, 16, 32 << 10, 256 << 10, 0, false,
                         {}, defaultBufferBytes);
}

unsigned dspc::spec::indexBits(Operation *op) {
  return DataLayout::closest(op).getTypeSizeInBits(
      LLVM::LLVMPointerType::get(op->getContext()));
}

bool dspc::spec::mayWrite(Operation *op) {
  if (isa<RequireOp, ExpectOp, BoundsOp>(op))
    return false;
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [](const auto &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect());
  });
}

SmallVector<VersionOp> dspc::spec::versionsIn(Operation *root) {
  SmallVector<VersionOp> versions;
  root->walk([&](VersionOp version) { versions.push_back(version); });
  return versions;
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

LogicalResult ExpectOp::verify() {
  auto function = (*this)->getParentOfType<LLVM::LLVMFuncOp>();
  if (!function || !function->hasAttr(nestAttrName))
    return emitOpError("must stand in a spec.nest function");
  return success();
}

LogicalResult BoundsOp::verify() {
  if (getMin() > getMax())
    return emitOpError("needs a min that is no more than its max");
  return success();
}

LogicalResult MayAccessOp::verifyRegions() {
  Block &body = getBody().front();
  if (body.empty() || !isa<YieldOp>(body.back()) ||
      body.back().getOperandTypes() != getResultTypes())
    return emitOpError("needs a region that yields its result types");
  return success();
}
