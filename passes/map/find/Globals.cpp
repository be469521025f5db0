//===- Globals.cpp - Which globals may lie in pieces, and reaching them ---===//
//
// Pointers into a partitioned array still count as if it were contiguous from
// its first piece, so their arithmetic and their comparisons stay as they are.
// Only where one is dereferenced does it jump to the right core's banks.
//
//===----------------------------------------------------------------------===//

#include "passes/map/find/FindParallel.h"
#include "support/Markers.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::map;

/// Clang spells an array whose initializer ends in zeros as a packed structure.
static Type *innermostOf(Type *type) {
  if (type->isArrayTy())
    return innermostOf(type->getArrayElementType());
  auto *parts = dyn_cast<StructType>(type);
  if (!parts || !parts->isLiteral() || parts->getNumElements() == 0)
    return type;
  auto inner = map_to_vector(parts->elements(), innermostOf);
  return all_equal(inner) ? inner.front() : type;
}

mlir::Type map::elementOf(const GlobalVariable &global,
                          mlir::MLIRContext &context) {
  Type *type = innermostOf(global.getValueType());
  if (type->isFloatTy())
    return mlir::Float32Type::get(&context);
  if (type->isDoubleTy())
    return mlir::Float64Type::get(&context);
  return mlir::IntegerType::get(
      &context, 8 * global.getDataLayout().getABITypeAlign(type).value());
}

/// `global`, and the pointers that are computed from it.
static SetVector<Value *> pointersInto(GlobalVariable &global) {
  global.removeDeadConstantUsers();
  SetVector<Value *> pointers;
  pointers.insert(&global);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (User *user : pointers[i]->users())
      if (isa<GEPOperator, PHINode, SelectInst, FreezeInst>(user))
        pointers.insert(user);
  return pointers;
}

static bool isDereference(const Use &use) {
  return isa<LoadInst>(use.getUser()) ||
         (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1);
}

/// Why `global` has to stay contiguous; empty if it need not.
static StringRef whyPinned(GlobalVariable &global, uint64_t elementBytes,
                           function_ref<bool(Instruction *)> isHot) {
  using namespace PatternMatch;
  if (global.hasAttribute(exposedAttrName) || global.hasSection() ||
      global.isExternallyInitialized())
    return "code without bitcode, or the linker, can see it";
  SetVector<Value *> pointers = pointersInto(global);
  auto isOurs = [&](Value *value) {
    return !value->getType()->isPointerTy() || pointers.contains(value) ||
           isa<UndefValue, ConstantPointerNull>(value);
  };
  for (Value *pointer : pointers)
    for (Use &use : pointer->uses()) {
      User *user = use.getUser();
      if (pointers.contains(user) || isa<ICmpInst>(user)) {
        if (!all_of(user->operands(), isOurs))
          return "a pointer may point to it or to something else";
      } else if (isDereference(use)) {
        auto *access = cast<Instruction>(user);
        uint64_t bytes =
            global.getDataLayout().getTypeStoreSize(getLoadStoreType(access));
        if (access->isVolatile() || access->isAtomic() ||
            bytes > elementBytes || getLoadStoreAlignment(access) < bytes)
          return "it is not accessed by plain, whole elements";
        if (isHot(access))
          return "a loop uses it without transfers";
      } else if (!isa<PtrToIntOperator>(user) ||
                 !all_of(user->users(), [&](User *distance) {
                   Value *lhs = nullptr, *rhs = nullptr;
                   return match(distance, m_Sub(m_PtrToInt(m_Value(lhs)),
                                                m_PtrToInt(m_Value(rhs)))) &&
                          isOurs(lhs) && isOurs(rhs);
                 })) {
        return "its address is stored, or passed to a function";
      }
    }
  return {};
}

void map::declareGlobals(Module &program, Mapping &mapping,
                         FunctionAnalysisManager &fam, bool force) {
  DenseSet<BasicBlock *> fallbacks;
  for (const Outlined &loop : mapping.loops)
    fallbacks.insert_range(loop.original);
  auto isHot = [&](Instruction *access) {
    return !force && !fallbacks.contains(access->getParent()) &&
           fam.getResult<LoopAnalysis>(*access->getFunction())
               .getLoopFor(access->getParent());
  };
  auto b = mlir::OpBuilder::atBlockBegin(mapping.module->getBody());
  for (GlobalVariable &global : program.globals()) {
    std::optional<int64_t> size = objectSize(&global, program.getDataLayout());
    if (!size || !global.hasName() || global.getName().starts_with("llvm.") ||
        global.isThreadLocal())
      continue;
    mlir::Type element = elementOf(global, *b.getContext());
    StringRef pinned = whyPinned(global, dsp::bytesOf(element), isHot);
    mlir::Attribute space;
    if (global.hasSection())
      space = dsp::ExternalAttr::get(b.getContext());
    dsp::GlobalOp::create(
        b, b.getUnknownLoc(), global.getName(),
        mlir::MemRefType::get({*size / dsp::bytesOf(element)}, element,
                              mlir::AffineMap(), space),
        /*is_extern=*/true, /*image=*/!global.getInitializer()->isNullValue(),
        pinned.empty() ? nullptr : b.getStringAttr(pinned), /*offset=*/nullptr);
  }
}

static void reachPieces(GlobalVariable &global, dsp::GlobalOp plan,
                        const Machine::Local &banks) {
  IRBuilder<> builder(global.getContext());
  IntegerType *index = builder.getIntPtrTy(global.getDataLayout());
  auto number = [&](uint64_t value) { return ConstantInt::get(index, value); };
  uint64_t first = banks.base + *plan.getOffset(),
           piece = dsp::bytesOf(plan.getStorage());
  SmallVector<Use *> accesses;
  for (Value *pointer : pointersInto(global))
    append_range(accesses, make_pointer_range(make_filter_range(
                               pointer->uses(), isDereference)));
  global.replaceAllUsesWith(
      ConstantExpr::getIntToPtr(number(first), global.getType()));
  for (Use *use : accesses) {
    auto *access = cast<Instruction>(use->getUser());
    setLoadStoreAlignment(access, plainAlignment(*access));
    builder.SetInsertPoint(access);
    Value *address = builder.CreatePtrToInt(*use, index);
    Value *core = builder.CreateUDiv(builder.CreateSub(address, number(first)),
                                     number(piece));
    use->set(builder.CreateIntToPtr(
        builder.CreateAdd(
            address, builder.CreateMul(core, number(banks.stride - piece))),
        global.getType()));
  }
  // What is left of it is the image that start-up code copies from.
  global.setConstant(true);
  global.setLinkage(GlobalValue::InternalLinkage);
  if (!plan.getImage())
    global.eraseFromParent();
}

void map::applyMapping(Module &program, const Mapping &mapping,
                       const Machine &machine) {
  mlir::SymbolTable symbols(mapping.module.get());
  SetVector<Function *> parents;
  for (const Outlined &loop : mapping.loops) {
    mlir::Operation *driver = symbols.lookup(loop.driver->getName());
    if (driver->hasAttr(dsp::inPlaceAttrName))
      loop.choice->setCondition(ConstantInt::getFalse(program.getContext()));
    else if (!loop.isInner)
      addClaim(loop, machine);
    // Inside the loop, the scheduler sees it and picks factors to suit.
    if (auto most =
            driver->getAttrOfType<mlir::IntegerAttr>(dsp::blockAttrName)) {
      Use &count = *loop.body->getArg(1)->use_begin();
      IRBuilder<> builder(cast<Instruction>(count.getUser()));
      count.set(builder.CreateBinaryIntrinsic(
          Intrinsic::smin, count,
          ConstantInt::get(count->getType(), most.getInt())));
    }
    parents.insert(loop.choice->getFunction());
  }
  for (Function *parent : parents)
    removeUnreachableBlocks(*parent);
  for (dsp::GlobalOp global : mapping.module.get().getOps<dsp::GlobalOp>())
    if (global.getPartition())
      reachPieces(*program.getNamedGlobal(global.getSymName()), global,
                  *machine.local);
}
