//===- NestRunner.h - Take copies of nests through MLIR -------------------===//
//
// Each copy makes the trip alone, so the rest of the module never depends on
// what MLIR can hold, and a nest that gains nothing leaves no trace.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_PIPELINE_NESTRUNNER_H
#define DSPC_PASSES_PIPELINE_NESTRUNNER_H

#include "conversions/import/Bridge.h"
#include "passes/pipeline/Pipeline.h"
#include "passes/pipeline/Verdicts.h"
#include "passes/recover/Nest.h"

namespace dspc {

struct Remark {
  bool isMissed;
  /// Null stands for the start of the nest.
  const llvm::DILocation *location;
  std::string text;
};

/// The MLIR side of one compilation. It holds one module at a time.
class NestRunner {
public:
  NestRunner(llvm::FunctionAnalysisManager &fam, const PipelineOptions &options,
             const SourceNames &names);

  /// Takes `copy` out of its module, and as far as the affine stage.
  Obstacle raise(llvm::Function &copy, const Nest &nest);
  /// On the loops that were raised.
  std::vector<Verdict> verdicts();
  bool isApproximated();
  /// Whether some value is chosen by an affine condition, as a clamp's is.
  bool hasPieces();
  /// Whether an inner nest uses what an earlier loop has computed, and so
  /// cannot be reordered as part of the whole.
  bool hasTiedNest();
  /// Runs the stages before lowering. Returns the estimated cycles of one
  /// iteration, or nothing if the nest is not worth keeping.
  std::optional<double> schedule();
  /// Puts the finished code in the parent's module, and returns its functions
  /// with the entry first; none after a fault.
  llvm::SmallVector<llvm::Function *> lower(const Nest &nest);

  /// Imports `whole`, in which the copies of `nests` stand under their names,
  /// and prints it as it is after `stage`.
  llvm::Error print(std::unique_ptr<llvm::Module> whole,
                    llvm::ArrayRef<const Nest *> nests, Stage stage,
                    llvm::raw_ostream &os);

  /// What was said since the last call.
  std::vector<Remark> takeRemarks() { return std::exchange(remarks, {}); }
  /// Why a stage has given up on the current module, if one has.
  const Obstacle &obstacle() const { return why; }

private:
  bool mayUseVectors(const Nest &nest);
  void markNest(llvm::StringRef name, const Nest &nest);
  bool run(Stage first, Stage last);
  void note(mlir::Diagnostic &diagnostic);

  llvm::FunctionAnalysisManager &fam;
  const PipelineOptions &options;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  Bridge bridge;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string name;
  std::vector<Remark> remarks;
  Obstacle why;
};

} // namespace dspc

#endif
