//===- Dsp.cpp - The dsp dialect's syntax and verifiers -------------------===//

#include "dialects/dsp/Dsp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace dspc::dsp;

#include "dialects/dsp/Dialect.cpp.inc"
#include "dialects/dsp/Enums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/dsp/Attrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/dsp/Types.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/dsp/Ops.cpp.inc"

void DspDialect::initialize() {
  addAttributes<AccessAttr, BankAttr, ExternalAttr, LocalAttr, MachineAttr,
                RemoteAttr>();
  addTypes<ArrayType, PartitionedType, TokenType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/dsp/Ops.cpp.inc"
      >();
}

LogicalResult DspDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attr) {
  StringRef name = attr.getName();
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError("needs ") << what << " for '" << name << "'";
  };
  auto number = dyn_cast<IntegerAttr>(attr.getValue());
  bool isPositive = number && number.getValue().isStrictlyPositive() &&
                    number.getValue().isIntN(32);
  if (name == machineAttrName)
    return expect(isa<ModuleOp>(op) &&
                      isa<MachineAttr, StringAttr>(attr.getValue()),
                  "to be a module with a machine's name or file");
  if (name == coresAttrName)
    return expect(isa<ModuleOp>(op) && isPositive,
                  "to be a module with a positive number");
  if (name == phaseAttrName || name == blockAttrName)
    return expect(isa<FunctionOpInterface>(op) && isPositive,
                  "to be a function with a positive number");
  if (name == inPlaceAttrName)
    return expect(isa<FunctionOpInterface>(op), "to be a function");
  return op->emitOpError("has the unknown attribute '") << name << "'";
}

int64_t dspc::dsp::bytesOf(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getNumElements() * bytesOf(memref.getElementType());
  return type.getIntOrFloatBitWidth() / 8;
}

GlobalOp dspc::dsp::globalOf(Value array) {
  auto descriptor = array.getDefiningOp<DescriptorOp>();
  return descriptor ? SymbolTable::lookupNearestSymbolFrom<GlobalOp>(
                          descriptor, descriptor.getNameAttr())
                    : nullptr;
}

int64_t dspc::dsp::pieceBytesOf(Value array) {
  GlobalOp global = globalOf(array);
  return global && global.getPartition() ? bytesOf(global.getStorage()) : 0;
}

MemRefType dspc::dsp::inSpace(MemRefType type, Attribute space) {
  return MemRefType::Builder(type).setMemorySpace(space);
}

static bool isElement(Type type) {
  return (type.isSignlessInteger() || isa<FloatType>(type)) &&
         type.getIntOrFloatBitWidth() >= 8 &&
         llvm::isPowerOf2_32(type.getIntOrFloatBitWidth());
}

static bool isRow(MemRefType type) {
  return type.getRank() == 1 && type.hasStaticShape() &&
         type.getLayout().isIdentity() && isElement(type.getElementType()) &&
         llvm::isUInt<40>(type.getNumElements());
}

static bool isLocal(MemRefType type) {
  return isRow(type) && (!type.getMemorySpace() ||
                         isa<BankAttr, LocalAttr>(type.getMemorySpace()));
}

LogicalResult ArrayType::verify(function_ref<InFlightDiagnostic()> emitError,
                                Type elementType) {
  if (!isElement(elementType))
    return emitError() << "an array holds integers or floats of whole bytes";
  return success();
}

LogicalResult
PartitionedType::verify(function_ref<InFlightDiagnostic()> emitError,
                        int64_t size, unsigned cores, MemRefType piece) {
  if (!isLocal(piece))
    return emitError() << "a piece is a memref of one dimension in a bank";
  if (size < 1 || !llvm::isUInt<16>(cores) ||
      size > cores * piece.getNumElements())
    return emitError() << cores << " pieces of " << piece.getNumElements()
                       << " cannot hold " << size << " elements";
  return success();
}

LogicalResult GlobalOp::verify() {
  auto whole = dyn_cast<MemRefType>(getType());
  if (!getPartition() &&
      (!whole || !isRow(whole) ||
       (whole.getMemorySpace() &&
        !isa<ExternalAttr, RemoteAttr>(whole.getMemorySpace()))))
    return emitOpError("needs a partitioned type, or a memref of one dimension "
                       "that is external or remote");
  if (getPartition() && getPinned())
    return emitOpError("cannot be both partitioned and pinned");
  if (getImage() && !getIsExtern())
    return emitOpError("has an image only if it is extern");
  return success();
}

static GlobalOp findGlobal(Operation *user, FlatSymbolRefAttr name,
                           SymbolTableCollection &symbols) {
  auto global = symbols.lookupNearestSymbolFrom<GlobalOp>(user, name);
  if (!global)
    user->emitOpError("needs a dsp.global called ") << name;
  return global;
}

LogicalResult DescriptorOp::verifySymbolUses(SymbolTableCollection &symbols) {
  GlobalOp global = findGlobal(*this, getNameAttr(), symbols);
  if (!global)
    return failure();
  Type element = getType().getElementType();
  if (element != global.getStorage().getElementType() && !element.isInteger(8))
    return emitOpError("describes a global by its own elements or by bytes");
  return success();
}

LogicalResult PieceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  GlobalOp global = findGlobal(*this, getNameAttr(), symbols);
  if (!global)
    return failure();
  // A pass that picks the bank need not retype the users.
  MemRefType storage = global.getStorage();
  if (getType() != storage && getType() != inSpace(storage, {}))
    return emitOpError("needs the type ") << storage;
  return success();
}

LogicalResult BufferOp::verify() {
  if (!isLocal(getType()))
    return emitOpError("needs a type in a bank, got ") << getType();
  return success();
}

LogicalResult PeerOp::verify() {
  if (!isLocal(getOwn().getType()))
    return emitOpError("needs memory in this core's banks");
  MemRefType remote =
      inSpace(getOwn().getType(), RemoteAttr::get(getContext()));
  if (getType() != remote)
    return emitOpError("needs the result type ") << remote;
  return success();
}

LogicalResult SpmdOp::verify() {
  if ((*this)->getParentOfType<SpmdOp>())
    return emitOpError("cannot stand in another");
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(getRegion(), captured);
  for (Value value : captured) {
    auto memref = dyn_cast<MemRefType>(value.getType());
    if (isa<TokenType>(value.getType()) || value.getDefiningOp<BufferOp>() ||
        (memref &&
         isa_and_present<BankAttr, LocalAttr>(memref.getMemorySpace())))
      return emitOpError(
          "cannot use a token or the banks of core 0 as each core's own");
  }
  return success();
}

LogicalResult BarrierOp::verify() {
  if (!(*this)->getParentOfType<SpmdOp>())
    return emitOpError("needs a dsp.spmd around it");
  return success();
}

template <typename Transfer> static LogicalResult verifyTransfer(Transfer op) {
  MemRefType buffer = op.getBuffer().getType();
  if (!isLocal(buffer))
    return op.emitOpError("needs a buffer in this core's banks, got ")
           << buffer;
  if (buffer.getElementType() != op.getArray().getType().getElementType())
    return op.emitOpError("needs a buffer with the array's elements");
  std::optional<int64_t> size = getConstantIntValue(op.getSize()),
                         rows = op.getRows() ? getConstantIntValue(op.getRows())
                                             : 1;
  if (op.getSpaced() && !op.getRows())
    return op.emitOpError("can be spaced only with rows");
  if (std::optional<int64_t> pitch =
          op.getSpaced() ? getConstantIntValue(op.getPitch()) : std::nullopt;
      pitch && size >= 0 && rows > 0) {
    size = *pitch < 0 ? -1 : *size + *pitch * (*rows - 1);
    rows = 1;
  }
  if (size &&
      (*size < 0 || rows < 0 ||
       *size >
           buffer.getNumElements() / std::max<int64_t>(rows.value_or(1), 1)) &&
      rows)
    return op.emitOpError("moves a negative amount, or more than ")
           << buffer << " holds";
  return success();
}

LogicalResult DmaGetOp::verify() { return verifyTransfer(*this); }
LogicalResult DmaPutOp::verify() { return verifyTransfer(*this); }

ParseResult LoopOp::parse(OpAsmParser &parser, OperationState &state) {
  if (succeeded(parser.parseOptionalKeyword("parallel")))
    state.addAttribute(getParallelAttrName(state.name),
                       parser.getBuilder().getUnitAttr());
  Type index = parser.getBuilder().getIndexType();
  SmallVector<OpAsmParser::Argument> arguments;
  std::array<OpAsmParser::UnresolvedOperand, 2> bounds;
  if (parser.parseArgumentList(arguments, OpAsmParser::Delimiter::Paren) ||
      parser.parseEqual() || parser.parseOperand(bounds[0]) ||
      parser.parseKeyword("to") || parser.parseOperand(bounds[1]) ||
      parser.resolveOperands(bounds, index, state.operands) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes))
    return failure();
  for (OpAsmParser::Argument &argument : arguments)
    argument.type = index;
  return parser.parseRegion(*state.addRegion(), arguments);
}

void LoopOp::print(OpAsmPrinter &printer) {
  printer << (getParallel() ? " parallel (" : " (") << getFirst() << ", "
          << getCount() << ") = " << getLower() << " to " << getUpper();
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           {getParallelAttrName()});
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

LogicalResult LoopOp::verify() {
  if (getBody()->getNumArguments() != 2 ||
      !llvm::all_of(getBody()->getArgumentTypes(), llvm::IsaPred<IndexType>))
    return emitOpError("needs two arguments: a block's first iteration, and "
                       "its count");
  if (!getCycles().isFiniteNonZero() || getCycles().isNegative() ||
      !getDirect().isFinite() || getDirect().isNegative())
    return emitOpError("needs positive estimates");
  if ((*this)->getParentOfType<LoopOp>() ||
      (getParallel() && (*this)->getParentOfType<SpmdOp>()))
    return emitOpError("cannot stand in another, or be parallel in a dsp.spmd");
  return success();
}

int64_t WindowOp::getMostElements() {
  if (getLimit())
    return static_cast<int64_t>(*getLimit());
  std::optional<int64_t> rows = getRows() ? getConstantIntValue(getRows()) : 1;
  return getConstantIntValue(getSize()).value_or(0) * rows.value_or(0);
}

bool WindowOp::writesWithGaps() {
  std::optional<int64_t> step = getConstantIntValue(getStep());
  return getAccess() != Access::Read && step != 0 &&
         (step ? getConstantIntValue(getSize()) != std::abs(*step)
               : getStep() != getSize());
}

LogicalResult WindowOp::verify() {
  if (!llvm::all_of(getOperands(), [&](Value operand) {
        return !(*this)->getParentRegion()->isAncestor(
            operand.getParentRegion());
      }))
    return emitOpError("needs operands from outside the loop");
  if (getMostElements() < 1 || !llvm::isUInt<40>(getMostElements()))
    return emitOpError("needs a constant, positive size or a limit");
  if (isPerCore() && (getConstantIntValue(getStep()) != 0 || getRows()))
    return emitOpError("needs a step of 0 and one row for this access");
  if (getAccess() > Access::Mul &&
      isa<FloatType>(getArray().getType().getElementType()))
    return emitOpError("can only add or multiply floats");
  if (getRows() && pieceBytesOf(getArray()) != 0)
    return emitOpError("has rows only in a contiguous array");
  std::optional<int64_t> step = getConstantIntValue(getStep());
  if (writesWithGaps() &&
      (getRows() || (step && getConstantIntValue(getSize()) > std::abs(*step))))
    return emitOpError("needs a step as long as the run that it writes");
  return success();
}
