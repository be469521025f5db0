//===- dspc-lsp-server.cpp - MLIR's language server, with our dialects ----===//

#include "passes/pipeline/Resume.h"
#include "tools/Help.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  dspc::hideInheritedOptions();
  dspc::describeTool("dspc-lsp-server",
                     "# In VS Code's settings.json, with the MLIR extension:\n"
                     R"("mlir.server_path": "dspc-lsp-server")");
  mlir::DialectRegistry registry;
  dspc::registerInputDialects(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry)) ? EXIT_FAILURE
                                                               : EXIT_SUCCESS;
}
