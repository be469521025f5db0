//===- Claim.cpp - Take the cores, buffers and DMA for one mapped loop ----===//
//
//   if (guard)                if (guard && !exchange(claimed, 1))
//     driver();        =>       driver(), claimed = 0;
//   else                      else
//     original loop;            original loop;
//
// An interrupt or a switch of tasks can come in the middle of a mapped loop,
// and reach another. That one finds the claim taken.
//
//===----------------------------------------------------------------------===//

#include "machines/Banks.h"
#include "passes/map/find/FindParallel.h"
#include "support/Facts.h"
#include "support/Markers.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::map;

/// Marks the word $1 as taken, and leaves what was there in $0. Only core 0
/// runs it, so keeping out interrupts is enough; without CSRs there are none.
static std::string exchange(const Machine &machine) {
  // The low half of a 64-bit stack pointer may be 0.
  std::string mark = machine.xlen == 32 ? "sp" : "t1",
              start = machine.xlen == 32 ? "" : "li t1, 1\n",
              plain = start + "lw $0, $1\nsw " + mark + ", $1\n";
  auto with = [](StringRef extension, const Twine &code) {
    return (".option push\n.option arch, +" + extension + "\n" + code +
            ".option pop")
        .str();
  };
  if (machine.has("zaamo"))
    return with("zaamo", start + "amoswap.w $0, " + mark + ", $1\n");
  return machine.has("zicsr") ? with("zicsr", "csrrci t0, mstatus, 8\n" +
                                                  plain + "csrw mstatus, t0\n")
                              : plain;
}

static Constant *claimOf(Module &program) {
  Type *word = Type::getInt32Ty(program.getContext());
  GlobalVariable *claim = program.getOrInsertGlobal(claimSymbol, word);
  // Objects that were mapped one by one share it.
  claim->setLinkage(GlobalValue::WeakAnyLinkage);
  claim->setInitializer(Constant::getNullValue(claim->getValueType()));
  return claim;
}

/// A loop that only a taken claim leads to is not worth more code.
static void keepSmall(ArrayRef<BasicBlock *> blocks) {
  DominatorTree dominators(*blocks.front()->getParent());
  LoopInfo loops(dominators);
  for (BasicBlock *block : blocks)
    if (loops.isLoopHeader(block)) {
      addStringMetadataToLoop(loops.getLoopFor(block), standbyMarker, 1);
      loops.getLoopFor(block)->setLoopAlreadyUnrolled();
    }
}

void map::addClaim(const Outlined &loop, const Machine &machine) {
  BranchInst &choice = *loop.choice;
  BasicBlock *mapped = choice.getSuccessor(0),
             *original = choice.getSuccessor(1);
  if (choice.getCondition() == ConstantInt::getTrue(choice.getContext()))
    keepSmall(loop.original);
  Constant *claim = claimOf(*choice.getModule());
  IRBuilder<> builder(BasicBlock::Create(choice.getContext(), "claim",
                                         choice.getFunction(), mapped));
  auto *call = cast<CallInst>(loop.driver->user_back());
  builder.SetCurrentDebugLocation(call->getDebugLoc());
  Type *word = builder.getInt32Ty();
  CallInst *wasTaken = builder.CreateCall(
      InlineAsm::get(FunctionType::get(word, claim->getType(), false),
                     claimComment.str() + exchange(machine),
                     machine.has("zaamo") ? "=&r,*A,~{x5},~{x6},~{memory}"
                                          : "=&r,*m,~{x5},~{x6},~{memory}",
                     /*hasSideEffects=*/true),
      claim);
  wasTaken->addParamAttr(
      0, Attribute::get(choice.getContext(), Attribute::ElementType, word));
  wasTaken->setDoesNotThrow();
  builder.CreateCondBr(
      builder.CreateIsNull(wasTaken), mapped, original,
      MDBuilder(choice.getContext()).createLikelyBranchWeights());
  for (PHINode &phi : original->phis())
    phi.addIncoming(phi.getIncomingValueForBlock(choice.getParent()),
                    builder.GetInsertBlock());
  choice.setSuccessor(0, builder.GetInsertBlock());
  builder.SetInsertPoint(call->getNextNode());
  builder.CreateStore(builder.getInt32(0), claim, /*isVolatile=*/true);
}
