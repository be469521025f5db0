//===- Chip.cpp - The machine that a module is mapped onto ----------------===//

#include "dialects/dsp/Chip.h"

#include "machines/TextFile.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace dspc;

static llvm::Expected<Machine> read(StringRef name,
                                    ArrayRef<StringAttr> lines) {
  std::string text;
  for (StringAttr line : lines)
    text += line.str() + "\n";
  return parseMachine(name, text);
}

static dsp::MachineAttr describe(const Machine &machine, MLIRContext *context) {
  SmallVector<StringAttr> lines;
  StringRef text = machine.description;
  text.consume_front(byteOrderMark);
  for (StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty() && !line.trim().starts_with('#'))
      lines.push_back(StringAttr::get(context, line.rtrim()));
  return dsp::MachineAttr::get(context, machine.name, lines);
}

LogicalResult
dsp::MachineAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                         StringRef name, ArrayRef<StringAttr> lines) {
  if (llvm::Error error = read(name, lines).takeError())
    return emitError() << toString(std::move(error));
  return success();
}

FailureOr<std::optional<Chip>> Chip::of(ModuleOp module) {
  Attribute given = module->getAttr(dsp::machineAttrName);
  if (!given) {
    WalkResult found = module.walk([](Operation *op) -> WalkResult {
      if (!isa_and_present<dsp::DspDialect>(op->getDialect()))
        return success();
      return op->emitOpError("needs a module with the attribute 'dsp.machine'");
    });
    return found.wasInterrupted() ? FailureOr<std::optional<Chip>>()
                                  : std::optional<Chip>();
  }
  auto whole = dyn_cast<dsp::MachineAttr>(given);
  llvm::Expected<Machine> machine =
      whole ? read(whole.getName(), whole.getLines())
            : loadMachine(cast<StringAttr>(given));
  if (!machine)
    return emitError(module.getLoc(), toString(machine.takeError()));
  if (!whole)
    module->setAttr(dsp::machineAttrName,
                    describe(*machine, module.getContext()));
  auto cores = module->getAttrOfType<IntegerAttr>(dsp::coresAttrName);
  if (cores && cores.getInt() > machine->cores)
    return emitError(module.getLoc(), "the machine has only ")
           << machine->cores << " cores";
  return std::optional(
      Chip{*machine,
           cores ? static_cast<unsigned>(cores.getInt()) : machine->cores});
}

void Chip::attachTo(ModuleOp module) const {
  module->setAttr(dsp::machineAttrName, describe(machine, module.getContext()));
  module->setAttr(dsp::coresAttrName, Builder(module).getI64IntegerAttr(cores));
}
