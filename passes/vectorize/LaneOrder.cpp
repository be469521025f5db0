//===- LaneOrder.cpp - Run iterations that depend on each other in lanes --===//

#include "passes/vectorize/LaneOrder.h"

#include "passes/polyhedral/Model.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static constexpr size_t maxOps = 200, maxAccesses = 32;

std::optional<LaneOrder> dspc::findLaneOrder(AffineForOp loop) {
  Block *body = loop.getBody();
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  SmallVector<Operation *> ops =
      llvm::to_vector(llvm::make_pointer_range(body->without_terminator()));
  if (loop.getNumResults() != 0 || ops.size() > maxOps ||
      accesses.size() > maxAccesses || !isModelled(loop) ||
      body->walk([](AffineForOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    return std::nullopt;
  auto indexOf = [&](Operation *op) {
    return llvm::find(ops, body->findAncestorOpInBlock(*op)) - ops.begin();
  };
  SmallVector<llvm::BitVector> needs(ops.size(), llvm::BitVector(ops.size()));
  for (Operation *op : ops)
    for (Operation *user : op->getUsers())
      needs[indexOf(user)].set(indexOf(op));

  LaneOrder order;
  Isl isl;
  auto relationOf = [&](const MemoryAccess &access) {
    return accessRelation(isl, access, body, loop.getInductionVar());
  };
  for (const MemoryAccess &from : accesses)
    for (const MemoryAccess &to : accesses) {
      if (from.array() != to.array() || (!from.isStore() && !to.isStore()))
        continue;
      isl::map pairs = relationOf(from).apply_range(relationOf(to).reverse());
      isl::space iterations = pairs.space().domain();
      bool isCarried =
               !pairs.is_disjoint(isl::map::lex_lt(iterations)).is_true(),
           isForward = precedes(from.operation(), to.operation());
      if (!isCarried &&
          (!isForward ||
           pairs.is_disjoint(isl::map::lex_le(iterations)).is_true()))
        continue;
      auto source = indexOf(from.operation()), sink = indexOf(to.operation());
      if (!from.isExact() || !to.isExact() || (source == sink && !isForward))
        return std::nullopt;
      needs[sink].set(source);
      order.hasFlow |= isCarried && !to.isStore();
    }
  for (const llvm::BitVector &members : orderComponents(std::move(needs))) {
    if (members.count() != 1 || isl.failed())
      return std::nullopt;
    order.ops.push_back(ops[members.find_first()]);
  }
  order.isTextOrder = order.ops == ops;
  return order;
}
