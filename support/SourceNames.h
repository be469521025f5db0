//===- SourceNames.h - How the source spells its loops and accesses -------===//

#ifndef DSPC_SUPPORT_SOURCENAMES_H
#define DSPC_SUPPORT_SOURCENAMES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

#include <map>
#include <string>
#include <tuple>

namespace dspc {

/// Source text for remarks, found by the location that clang gives to the IR:
/// a loop's counter (`j`), or the expression that a load, store or call comes
/// from (`a[i * n + k]`, `im->width`, `printf`).
class SourceNames {
public:
  void add(llvm::StringRef file, unsigned line, unsigned column,
           llvm::StringRef text) {
    names.try_emplace(key(file, line, column), text);
  }

  /// Returns the empty string where nothing is known.
  llvm::StringRef lookup(const llvm::DILocation *at) const {
    if (!at)
      return {};
    auto it =
        names.find(key(at->getFilename(), at->getLine(), at->getColumn()));
    return it == names.end() ? llvm::StringRef() : it->second;
  }

  /// Adds all names to `module` as metadata, which linking modules joins.
  void store(llvm::Module &module) const {
    llvm::LLVMContext &context = module.getContext();
    auto number = [&](unsigned value) {
      return llvm::ConstantAsMetadata::get(
          llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value));
    };
    llvm::NamedMDNode *list = module.getOrInsertNamedMetadata(metadataName);
    for (const auto &[where, text] : names) {
      const auto &[line, column, file] = where;
      list->addOperand(llvm::MDTuple::get(
          context, {llvm::MDString::get(context, file), number(line),
                    number(column), llvm::MDString::get(context, text)}));
    }
  }

  /// Moves the names that `store` has put into `module` here.
  void take(llvm::Module &module) {
    llvm::NamedMDNode *list = module.getNamedMetadata(metadataName);
    if (!list)
      return;
    for (const llvm::MDNode *entry : list->operands()) {
      if (entry->getNumOperands() != 4)
        continue;
      auto string = [&](unsigned index) {
        auto *value = llvm::dyn_cast_if_present<llvm::MDString>(
            entry->getOperand(index).get());
        return value ? value->getString() : llvm::StringRef();
      };
      auto number = [&](unsigned index) {
        auto *value = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
            entry->getOperand(index));
        return value ? value->getLimitedValue() : 0;
      };
      add(string(0), number(1), number(2), string(3));
    }
    list->eraseFromParent();
  }

private:
  static constexpr llvm::StringLiteral metadataName = "dspc.names";

  using Key = std::tuple<unsigned, unsigned, std::string>;

  // Debug info rewrites directories, so only the last component is compared.
  static Key key(llvm::StringRef file, unsigned line, unsigned column) {
    return {line, column, llvm::sys::path::filename(file).str()};
  }

  std::map<Key, std::string> names;
};

} // namespace dspc

#endif
