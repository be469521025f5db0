//===- Model.cpp - The statements of a block, and their dependences -------===//

#include "passes/polyhedral/Model.h"
#include "dialects/spec/Spec.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static constexpr size_t maxStatements = 48;
/// More neighbours than this are an unrolled loop, and stay together.
static constexpr size_t maxNeighbours = 4;

static SmallVector<Operation *> opsOf(Block &block) {
  return llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
}

Model::Model(Isl &isl, Block &block)
    : isl(isl), block(block), top(opsOf(block)) {
  // A guard may have loops of its own.
  top.erase(top.begin(), std::find_if(top.rbegin(), top.rend(),
                                      llvm::IsaPred<spec::RequireOp>)
                             .base());
  top.erase(top.begin(), llvm::find_if(top, [](Operation *op) {
              return op->getNumRegions() != 0 ||
                     isa<AffineLoadOp, AffineStoreOp>(op);
            }));
  if (!llvm::all_of(top, isModelled)) {
    why = notModelled;
    return;
  }
  findStatements(top);
  if (statements.size() > maxStatements) {
    why = "it has more than " + std::to_string(maxStatements) + " statements";
    return;
  }
  findDependences();
}

void Model::findStatements(ArrayRef<Operation *> ops) {
  SmallVector<Operation *> rest;
  for (Operation *op : ops) {
    // A copy runs only for a statement that the original would run it for.
    bool isFree = op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
                  llvm::none_of(op->getOperands(), [&](Value operand) {
                    return tied.contains(operand.getDefiningOp());
                  });
    (isFree ? recomputed : tied).insert(op);
    if (!isFree)
      rest.push_back(op);
  }

  SmallVector<ArrayRef<Operation *>> neighbours;
  auto flush = [&] {
    if (neighbours.size() > maxNeighbours)
      neighbours = {
          ArrayRef(neighbours.front().begin(), neighbours.back().end())};
    for (ArrayRef<Operation *> run : neighbours)
      addStatement(run);
    neighbours.clear();
  };
  for (ArrayRef<Operation *> left = rest; !left.empty();) {
    Operation *last = left.front();
    size_t length = 0;
    for (; length < left.size() && !last->isBeforeInBlock(left[length]);
         ++length)
      for (Operation *user : left[length]->getUsers()) {
        user = last->getBlock()->findAncestorOpInBlock(*user);
        if (last->isBeforeInBlock(user) &&
            !user->hasTrait<OpTrait::IsTerminator>())
          last = user;
      }
    ArrayRef<Operation *> run = left.take_front(length);
    left = left.drop_front(length);
    if (length > 1 || last->getNumResults() != 0 ||
        !isa<AffineForOp, AffineIfOp>(last)) {
      neighbours.push_back(run);
      continue;
    }
    flush();
    for (Region &region : last->getRegions())
      for (Block &inner : region)
        findStatements(opsOf(inner));
  }
  flush();
}

void Model::addStatement(ArrayRef<Operation *> ops) {
  Statement &statement = statements.emplace_back();
  statement.number = statements.size() - 1;
  statement.ops.assign(ops);
  statement.counters = countersAround(ops.front(), &block);
  for (Operation *op : ops)
    llvm::append_range(statement.accesses, accessesIn(op));
  statement.update = findUpdate(statement.accesses);
  statement.name = isl::id::alloc(
      isl.ctx(), "S" + std::to_string(statement.number), &statement);
  statement.domain =
      isl.domainOf(ops.front())
          .unbind_params(isl.tuple(statement.counters, statement.name))
          .coalesce();
}

/// The pairs of instances in which that of `from` runs before that of `to`.
static isl::map runsBefore(const Statement &from, const Statement &to,
                           const isl::space &space) {
  unsigned common =
      llvm::mismatch(from.counters, to.counters).first - from.counters.begin();
  auto order =
      from.number < to.number ? isl_map_lex_le_first : isl_map_lex_lt_first;
  return isl::manage(order(space.copy(), common));
}

void Model::findDependences() {
  all.domain = isl::union_set::empty(isl.ctx());
  all.dependences = all.updates = isl::union_map::empty(isl.ctx());
  llvm::DenseSet<Value> written;
  for (const Statement &statement : statements)
    for (const MemoryAccess &access : statement.accesses)
      if (access.isStore())
        written.insert(access.array());

  isl::union_map writes = all.dependences, touches = all.dependences,
                 reads = all.dependences;
  for (const Statement &statement : statements) {
    if (statement.domain.is_empty().is_true())
      continue;
    all.statements.push_back(&statement);
    all.domain = all.domain.unite(statement.domain);
    for (const MemoryAccess &access : statement.accesses) {
      if (!written.contains(access.array()))
        continue;
      isl::map relation = accessRelation(isl, access, &block,
                                         statement.counters, statement.name)
                              .set_range_tuple(isl.id(access.array()));
      touches = touches.unite(relation);
      if (access.isStore())
        writes = writes.unite(relation);
      else if (statement.update && access.operation() != statement.update->load)
        reads = reads.unite(relation);
    }
  }

  isl::union_map conflicts =
      writes.coalesce().apply_range(touches.coalesce().reverse());
  isl::union_map observed = writes.apply_range(reads.reverse());
  observed = observed.unite(observed.reverse());
  conflicts.unite(conflicts.reverse()).foreach_map([&](isl::map pairs) {
    const Statement &from = Statement::named(pairs.domain_tuple_id()),
                    &to = Statement::named(pairs.range_tuple_id());
    isl.weigh(pairs.wrap());
    isl::map order = runsBefore(from, to, pairs.space());
    if (&from != &to && from.update && to.update &&
        from.update->kind == to.update->kind) {
      all.updates = all.updates.unite(pairs.intersect(order).coalesce());
      pairs = observed.extract_map(pairs.space());
    }
    all.dependences =
        all.dependences.unite(pairs.coalesce().intersect(order).coalesce());
    return isl::stat::ok();
  });
}

Group Group::only(ArrayRef<const Statement *> some) const {
  if (some.size() == statements.size())
    return *this;
  isl::union_set spaces = isl::union_set::empty(domain.ctx());
  for (const Statement *statement : some)
    spaces = spaces.unite(isl::set::universe(statement->domain.space()));
  return only(spaces);
}

Group Group::only(const isl::union_set &instances) const {
  auto within = [&](const isl::union_map &pairs) {
    return pairs.intersect_domain(instances).intersect_range(instances);
  };
  Group part = {statements, domain.intersect(instances), within(dependences),
                within(updates)};
  llvm::erase_if(part.statements, [&](const Statement *statement) {
    return instances.extract_set(statement->domain.space())
        .is_empty()
        .is_true();
  });
  return part;
}

SmallVector<llvm::BitVector>
dspc::orderComponents(SmallVector<llvm::BitVector> needs) {
  for (size_t via : llvm::seq(needs.size())) {
    needs[via].set(via);
    for (llvm::BitVector &row : needs)
      if (row[via])
        row |= needs[via];
  }
  SmallVector<llvm::BitVector> result;
  for (llvm::BitVector left(needs.size(), true); left.any();
       left.reset(result.back())) {
    auto isReady = [&](unsigned i) {
      return llvm::all_of(needs[i].set_bits(),
                          [&](unsigned j) { return !left[j] || needs[j][i]; });
    };
    result.push_back(needs[*llvm::find_if(left.set_bits(), isReady)]);
    result.back() &= left;
  }
  return result;
}

SmallVector<Group, 0> Group::components() const {
  size_t size = statements.size();
  if (size == 1)
    return {*this};
  SmallVector<llvm::BitVector> needs(size, llvm::BitVector(size));
  auto indexOf = [&](const isl::id &name) {
    return llvm::find(statements, &Statement::named(name)) - statements.begin();
  };
  dependences.foreach_map([&](const isl::map &pairs) {
    if (!pairs.is_empty().is_true())
      needs[indexOf(pairs.range_tuple_id())].set(
          indexOf(pairs.domain_tuple_id()));
    return isl::stat::ok();
  });
  SmallVector<Group, 0> result;
  for (const llvm::BitVector &members : orderComponents(std::move(needs))) {
    SmallVector<const Statement *> some;
    for (unsigned i : members.set_bits())
      some.push_back(statements[i]);
    result.push_back(only(some));
  }
  return result;
}

unsigned Group::depth() const {
  size_t least = SIZE_MAX;
  for (const Statement *statement : statements)
    least = std::min(least, statement->counters.size());
  return least;
}

isl::union_pw_aff Group::counter(unsigned position) const {
  return counter(SmallVector<unsigned>(statements.size(), position));
}

isl::union_pw_aff Group::counter(ArrayRef<unsigned> positions) const {
  isl::union_pw_aff row =
      isl::union_pw_aff::empty(isl::space::unit(domain.ctx()));
  for (auto [statement, position] : llvm::zip_equal(statements, positions))
    row = row.union_add(isl::aff::var_on_domain(
        isl::local_space(statement->domain.space()), isl::dim::set, position));
  return row;
}

static bool neverFalls(const isl::union_map &pairs,
                       const isl::union_pw_aff &row) {
  return isl::manage(isl_union_map_lex_gt_at_multi_union_pw_aff(
                         pairs.copy(), isl::multi_union_pw_aff(row).release()))
      .is_empty()
      .is_true();
}

bool Group::isForward(const isl::union_pw_aff &row) const {
  return neverFalls(dependences, row);
}

bool Group::isParallel(const isl::union_pw_aff &row) const {
  isl::union_map pairs = dependences.unite(updates);
  return neverFalls(pairs, isl::manage(isl_union_pw_aff_neg(row.copy()))) &&
         neverFalls(pairs, row);
}

Group Group::inside(const isl::union_pw_aff &row) const {
  isl::multi_union_pw_aff rows = row;
  return {statements, domain, dependences.eq_at(rows), updates.eq_at(rows)};
}

bool Model::dependsOnData() const {
  return block
      .walk([](Operation *op) {
        // A test in straight-line work becomes a choice of values.
        bool skips = op->getParentOfType<scf::IfOp>() && isa<AffineForOp>(op);
        return WalkResult(failure(skips || op->hasAttr(spec::aliveAttrName)));
      })
      .wasInterrupted();
}
