//===- Targets.cpp - Describe a processor to the loop passes --------------===//

#include "conversions/import/Targets.h"
#include "machines/Levels.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace dspc;

spec::TargetAttr dspc::describeTarget(const llvm::Function &function,
                                      const llvm::TargetTransformInfo &target,
                                      const Tuning &tuning, bool mayUseVectors,
                                      MLIRContext &context) {
  using Info = llvm::TargetTransformInfo;
  llvm::LLVMContext &types = function.getContext();
  unsigned bits =
      target.getRegisterBitWidth(Info::RGK_FixedWidthVector).getFixedValue();
  unsigned registers =
      target.getNumberOfRegisters(target.getRegisterClassForType(true));
  if (bits < 64 || registers == 0 || !mayUseVectors) {
    bits = 0;
    registers = target.getNumberOfRegisters(
        target.getRegisterClassForType(false, llvm::Type::getDoubleTy(types)));
  }

  unsigned masked = 0;
  for (unsigned width = 64; bits != 0 && width >= 8; width /= 2) {
    auto *vector = llvm::FixedVectorType::get(
        llvm::Type::getIntNTy(types, width), std::max(bits / width, 2U));
    if (!target.isLegalMaskedLoad(vector, llvm::Align(width / 8), 0) ||
        !target.isLegalMaskedStore(vector, llvm::Align(width / 8), 0))
      break;
    masked = width;
  }

  // LLVM gives every x86 the caches of the smallest. Most have a megabyte
  // of second level by now.
  bool isX86 = function.getParent()->getTargetTriple().isX86();
  unsigned l1 = target.getCacheSize(Info::CacheLevel::L1D).value_or(32 << 10);
  unsigned l2 = target.getCacheSize(Info::CacheLevel::L2D).value_or(256 << 10);
  if (isX86)
    l2 = std::max(l2, 1U << 20);

  SmallVector<StringRef> features;
  function.getFnAttribute("target-features")
      .getValueAsString()
      .split(features, ',');
  bool fma = isX86 ? llvm::is_contained(features, "+fma") ||
                         llvm::is_contained(features, "+fma4")
                   : function.getParent()->getTargetTriple().isAArch64();
  l1 = tuning.l1.value_or(l1);
  l2 = tuning.l2.value_or(l2);
  return spec::TargetAttr::get(
      &context, bits, std::max(tuning.registers.value_or(registers), 4U),
      std::min(l1, l2), l2, masked, fma, {},
      tuning.bufferBytes(std::min(l1, spec::defaultBufferBytes)), {});
}

/// Whether a flag or an attribute forbids `level` in `function`.
static bool isRuledOut(const VectorLevel &level,
                       const llvm::Function &function) {
  auto features = llvm::split(
      function.getFnAttribute("target-features").getValueAsString(), ',');
  return function.getFnAttributeAsParsedInteger("prefer-vector-width",
                                                UINT_MAX) < level.vectorBits ||
         llvm::any_of(
             llvm::split(level.features, ','),
             [&](StringRef needed) {
               return llvm::is_contained(features,
                                         ("-" + needed.drop_front()).str());
             });
}

SmallVector<Attribute> dspc::describeLevels(spec::TargetAttr own,
                                            const llvm::Function &function,
                                            const Tuning &tuning) {
  SetVector<Attribute> targets;
  for (auto [number, level] : llvm::enumerate(vectorLevels)) {
    if ((tuning.levels >> number & 1) == 0)
      continue;
    if (own.getVectorBits() == 0 || isRuledOut(level, function) ||
        own.getVectorBits() >= level.vectorBits) {
      if (targets.empty())
        targets.insert(own);
      continue;
    }
    targets.insert(spec::TargetAttr::get(
        own.getContext(), level.vectorBits,
        tuning.registers ? own.getRegisters() : level.registers, own.getL1(),
        own.getL2(), level.maskedBits, own.getFma(), {}, own.getBufferBytes(),
        StringAttr::get(own.getContext(), level.name)));
  }
  if (targets.empty())
    targets.insert(own);
  return llvm::to_vector(targets);
}

spec::TargetAttr dspc::describeMachine(const Machine &machine,
                                       MLIRContext &context) {
  return spec::TargetAttr::of(Target::of(machine), spec::defaultBufferBytes,
                              context);
}

spec::TargetAttr dspc::describeProcessor(StringRef cpu, MLIRContext &context) {
  llvm::InitializeNativeTarget();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target *kind =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  SmallVector<std::string> features;
  if (cpu == "native") {
    cpu = llvm::sys::getHostCPUName();
    for (const auto &[name, isThere] : llvm::sys::getHostCPUFeatures())
      features.push_back(((isThere ? "+" : "-") + name).str());
  }
  if (!kind || !std::unique_ptr<llvm::MCSubtargetInfo>(
                    kind->createMCSubtargetInfo(triple, "", ""))
                    ->isCPUStringValid(cpu))
    return nullptr;
  std::unique_ptr<llvm::TargetMachine> machine(kind->createTargetMachine(
      triple, cpu, llvm::join(features, ","), {}, std::nullopt));
  if (triple.isX86() && machine->getMCSubtargetInfo()->checkFeatures("+fma"))
    features.emplace_back("+fma");

  llvm::LLVMContext llvmContext;
  llvm::Module module("target", llvmContext);
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  llvm::Function *function = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(llvmContext), false),
      llvm::GlobalValue::ExternalLinkage, "any", module);
  function->addFnAttr("target-features", llvm::join(features, ","));
  return describeTarget(*function, machine->getTargetTransformInfo(*function),
                        {}, /*mayUseVectors=*/true, context);
}
