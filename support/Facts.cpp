//===- Facts.cpp - Flow facts as a module's metadata ----------------------===//

#include "support/Facts.h"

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

StringMap<uint64_t> dspc::readWrittenBounds(const Module &module) {
  StringMap<uint64_t> bounds;
  for (const json::Object &fact : readFacts(module))
    if (std::optional<StringRef> body = fact.getString("body"))
      bounds[*body] = fact.getInteger("max").value_or(0);
  return bounds;
}
