//===- NameCollector.h - Source spellings for remarks ---------------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_NAMECOLLECTOR_H
#define DSPC_CONVERSIONS_FRONTEND_NAMECOLLECTOR_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace dspc {

class SourceNames;

/// Returns a consumer that adds to `names` the counter of each loop, the lvalue
/// of each memory access and the callee of each call.
std::unique_ptr<clang::ASTConsumer> createNameCollector(SourceNames &names);

} // namespace dspc

#endif
