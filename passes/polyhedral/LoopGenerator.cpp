//===- LoopGenerator.cpp - An isl schedule as affine loops ----------------===//

#include "passes/polyhedral/LoopGenerator.h"

#include "dialects/spec/Spec.h"

#include "isl/ast_build.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Past this many statements, isl has split the loops into too many cases.
static constexpr unsigned maxInstances = 160;

namespace {
struct Generator {
  void generate(const isl::ast_node &node, OpBuilder &b) {
    if (isl.failed() || node.is_null()) {
      isl.fail();
    } else if (node.isa<isl::ast_node_for>().is_true()) {
      generateLoop(node.as<isl::ast_node_for>(), b);
    } else if (node.isa<isl::ast_node_if>().is_true()) {
      auto branch = node.as<isl::ast_node_if>();
      generateBranch(branch, exprs.alternatives(branch.cond()), b);
    } else if (node.isa<isl::ast_node_mark>().is_true()) {
      marks.push_back(node.as<isl::ast_node_mark>().id());
      generate(node.as<isl::ast_node_mark>().node(), b);
      marks.pop_back();
    } else if (node.isa<isl::ast_node_block>().is_true()) {
      for (const isl::ast_node &child :
           childrenOf(node.as<isl::ast_node_block>()))
        generate(child, b);
    } else {
      generateInstance(
          node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>(), b);
    }
  }

  static SmallVector<isl::ast_node>
  childrenOf(const isl::ast_node_block &block) {
    isl::ast_node_list list = block.children();
    return llvm::map_to_vector(llvm::seq(count(list.size())), [&](unsigned i) {
      return list.at(static_cast<int>(i));
    });
  }

  void generateLoop(const isl::ast_node_for &node, OpBuilder &b) {
    AppliedMap lower = exprs.lowerBound(node.init()),
               upper = exprs.upperBound(node.cond());
    auto loop = AffineForOp::create(b, location, lower.operands, lower.map,
                                    upper.operands, upper.map,
                                    toInteger(node.inc().val()).value_or(1));
    // isl calls its counters c0, c1 and so on, by their dimension.
    std::string name = node.iterator().id().name();
    callbacks.loop(loop, std::stoi(name.substr(1)), marks);
    exprs.bind(name, loop.getInductionVar());
    OpBuilder inside = OpBuilder::atBlockTerminator(loop.getBody());
    generate(node.body(), inside);
  }

  void generateBranch(const isl::ast_node_if &node, ArrayRef<AppliedSet> tests,
                      OpBuilder &b) {
    bool hasElse = node.has_else_node().is_true();
    auto branch =
        AffineIfOp::create(b, location, tests.front().set,
                           tests.front().operands, hasElse || tests.size() > 1);
    OpBuilder then = branch.getThenBodyBuilder();
    generate(node.then_node(), then);
    if (!branch.hasElse())
      return;
    OpBuilder otherwise = branch.getElseBodyBuilder();
    if (tests.size() > 1)
      generateBranch(node, tests.drop_front(), otherwise);
    else
      generate(node.else_node(), otherwise);
  }

  void generateInstance(const isl::ast_expr_op &call, OpBuilder &b) {
    SmallVector<isl::ast_expr> counters;
    for (unsigned i = 1; i < count(call.n_arg()); ++i)
      counters.push_back(call.arg(static_cast<int>(i)));
    AppliedMap map = exprs.map(counters);
    if (++instances > maxInstances)
      isl.fail();
    if (!isl.failed())
      callbacks.statement(b, call.arg(0).id(), map);
  }

  Isl &isl;
  IslExprs exprs;
  Location location;
  const LoopCallbacks &callbacks;
  SmallVector<isl::id> marks = {};
  unsigned instances = 0;
};
} // namespace

void dspc::generateLoops(Isl &isl, const isl::schedule &schedule,
                         Operation *position, const LoopCallbacks &callbacks) {
  isl_options_set_ast_build_atomic_upper_bound(isl.ctx().get(), 1);
  isl_options_set_ast_build_detect_min_max(isl.ctx().get(), 1);
  isl::ast_node tree =
      isl::ast_build::from_context(isl.domainOf(position)).node_from(schedule);

  Block &code = position->getParentOfType<spec::VersionOp>().getCode();
  Operation *root = code.findAncestorOpInBlock(*position);
  // Symbols go before this, and so before all loops, even if those are its
  // neighbours.
  OpBuilder symbols(root);
  Operation *boundary = UnrealizedConversionCastOp::create(
      symbols, root->getLoc(), symbols.getIndexType(), ValueRange());
  symbols.setInsertionPoint(boundary);
  OpBuilder b(position);
  Generator{isl, IslExprs(isl, symbols, position->getLoc()), position->getLoc(),
            callbacks}
      .generate(tree, b);
  boundary->erase();
}
