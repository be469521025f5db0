//===- Chip.h - The machine that a module is mapped onto ------------------===//

#ifndef DSPC_DIALECTS_DSP_CHIP_H
#define DSPC_DIALECTS_DSP_CHIP_H

#include "dialects/dsp/Dsp.h"
#include "machines/Machine.h"

namespace dspc {

struct Chip {
  /// Reads the attributes of `module`, and reports what is wrong with them. A
  /// module without dsp ops needs none, and gives nothing.
  static mlir::FailureOr<std::optional<Chip>> of(mlir::ModuleOp module) {
    auto name = module->getAttrOfType<mlir::StringAttr>(dsp::machineAttrName);
    if (!name) {
      mlir::WalkResult found =
          module.walk([](mlir::Operation *op) -> mlir::WalkResult {
            if (!llvm::isa_and_present<dsp::DspDialect>(op->getDialect()))
              return mlir::success();
            return op->emitOpError(
                "needs a module with the attribute 'dsp.machine'");
          });
      return found.wasInterrupted() ? mlir::FailureOr<std::optional<Chip>>()
                                    : std::optional<Chip>();
    }
    llvm::Expected<Machine> machine = loadMachine(name);
    if (!machine)
      return mlir::emitError(module.getLoc(),
                             llvm::toString(machine.takeError()));
    auto cores = module->getAttrOfType<mlir::IntegerAttr>(dsp::coresAttrName);
    if (cores && cores.getInt() > machine->cores)
      return mlir::emitError(module.getLoc(), "the machine has only ")
             << machine->cores << " cores";
    return std::optional(
        Chip{*machine,
             cores ? static_cast<unsigned>(cores.getInt()) : machine->cores});
  }

  Machine machine;
  /// Those in use.
  unsigned cores;
};

} // namespace dspc

#endif
