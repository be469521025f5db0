//===- NestRunner.h - Take the copy of one nest through MLIR --------------===//
//
// Each copy makes the trip alone, so the rest of the module never depends on
// what MLIR can hold, and a nest that gains nothing leaves no trace.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_PIPELINE_NESTRUNNER_H
#define DSPC_PASSES_PIPELINE_NESTRUNNER_H

#include "conversions/import/Bridge.h"
#include "dialects/spec/Spec.h"
#include "passes/pipeline/Session.h"
#include "passes/recover/Nest.h"

namespace dspc {

class NestRunner {
public:
  NestRunner(Session &session, Nest &nest);

  /// Erases the copy, if it is a loop that gains nothing and nobody asks why.
  bool skipPlainLoop();
  /// Erases the copy.
  void skip() { std::exchange(nest.copy, nullptr)->eraseFromParent(); }

  /// The stages come in their order; the first takes the copy out of the nest.
  /// After a fault they do nothing.
  void run(Stage stage);

  /// What the affine stage has made of the nest.
  struct Model {
    /// Whether the general version has every loop and access.
    bool isExact = false;
    /// Whether an inner nest uses what an earlier loop has computed, and so
    /// cannot be reordered as part of the whole.
    bool isTied = false;
    std::vector<Verdict> verdicts = {};
  };
  Model survey();

  bool hasGeneralVersion() { return general() != nullptr; }
  /// Why a stage has given up on that version, if one has.
  const Obstacle &obstacle() const { return why; }
  /// Gives up the versions that `--dspc-limit` leaves out.
  void applyQuota();

  /// Returns whether any version is left. Unless the pipeline is to stop, the
  /// nest then has its finished code, in the parent's module.
  bool lower();
  /// Makes LLVM remarks of what the passes have said.
  void report();

  /// The nest as it was where the pipeline is to stop; null if there is nothing
  /// to show.
  mlir::OwningOpRef<mlir::ModuleOp> takeSnapshot() {
    return std::move(snapshot);
  }

private:
  bool isPlain() const;
  bool mayUseVectors() const;
  void import();
  spec::VersionOp general();
  /// The general one first, and the others as they are tried.
  llvm::SmallVector<spec::VersionOp> versions();
  void noteStop(Stage stage);
  bool moveBack();

  Session &session;
  const PipelineOptions &options;
  Nest &nest;
  llvm::Function &parent;
  std::string name;
  std::optional<Bridge> bridge;
  mlir::OwningOpRef<mlir::ModuleOp> module, snapshot;
  Obstacle why;
  std::vector<Remark> remarks;
  /// The `when` of each version at the last stage that counts, general first.
  std::vector<std::string> survivors;
};

/// Has the optimized `nest` run both ways, and says whether it can.
void verify(Nest &nest, Session &session);

} // namespace dspc

#endif
