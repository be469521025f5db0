//===- Printout.h - The whole module as MLIR, where the pipeline stops ----===//
//
// Each part is the very one that a compile has at that stage, so dspc-opt
// goes on from there to the same code.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_PIPELINE_PRINTOUT_H
#define DSPC_PASSES_PIPELINE_PRINTOUT_H

#include "passes/pipeline/Session.h"
#include "passes/recover/Nest.h"

#include "mlir/IR/OwningOpRef.h"

namespace dspc {

/// Does nothing unless the pipeline is to stop.
class Printout {
public:
  explicit Printout(Session &session) : session(session) {}

  void addClones(std::vector<Clone> made) { clones = std::move(made); }
  /// `mapping` has been through the passes of its stage.
  void addMapping(mlir::ModuleOp mapping);
  /// Gives `nest` a declaration for its parent to call, unless `snapshot` is
  /// null.
  void addNest(Nest &nest, mlir::OwningOpRef<mlir::ModuleOp> snapshot,
               bool isKept);

  llvm::Expected<std::string> print(llvm::Module &module);

private:
  struct Shown {
    mlir::OwningOpRef<mlir::ModuleOp> snapshot;
    mlir::Operation *function;
    llvm::Function *declaration;
    const llvm::Function *parent;
  };
  void showClones(mlir::ModuleOp whole) const;

  Session &session;
  std::vector<Clone> clones;
  mlir::OwningOpRef<mlir::ModuleOp> mapping;
  std::vector<Shown> nests;
};

} // namespace dspc

#endif
