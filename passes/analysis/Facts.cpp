//===- Facts.cpp - Flow facts as a module's metadata ----------------------===//

#include "passes/analysis/Facts.h"

#include "llvm/IR/Module.h"

using namespace llvm;

std::vector<json::Object> dspc::readFacts(const Module &module) {
  std::vector<json::Object> facts;
  if (const NamedMDNode *all = module.getNamedMetadata(factsMetadataName))
    for (const MDNode *node : all->operands())
      if (std::optional<json::Value> fact = expectedToOptional(
              json::parse(cast<MDString>(node->getOperand(0))->getString()));
          fact && fact->getAsObject())
        facts.push_back(std::move(*fact->getAsObject()));
  return facts;
}
