//===- Chip.h - The machine that a module is mapped onto ------------------===//

#ifndef DSPC_DIALECTS_DSP_CHIP_H
#define DSPC_DIALECTS_DSP_CHIP_H

#include "dialects/dsp/Dsp.h"
#include "machines/Machine.h"

namespace dspc {

struct Chip {
  /// Reads the attributes of `module`, and reports what is wrong with them. A
  /// machine's name or path gives way to the machine itself. A module without
  /// dsp ops needs none, and gives nothing.
  static mlir::FailureOr<std::optional<Chip>> of(mlir::ModuleOp module);

  /// Gives `module` those attributes.
  void attachTo(mlir::ModuleOp module) const;

  Machine machine;
  /// Those in use.
  unsigned cores;
};

} // namespace dspc

#endif
