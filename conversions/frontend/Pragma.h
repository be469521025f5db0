//===- Pragma.h - #pragma dspc off ----------------------------------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_PRAGMA_H
#define DSPC_CONVERSIONS_FRONTEND_PRAGMA_H

#include <memory>

namespace clang {
class ASTConsumer;
class Preprocessor;
} // namespace clang

namespace dspc {

/// Makes `preprocessor` know `#pragma dspc off`, and returns the consumer that
/// applies each one to what follows it: a loop or a function definition.
std::unique_ptr<clang::ASTConsumer>
createPragmaConsumer(clang::Preprocessor &preprocessor);

} // namespace dspc

#endif
