dspc_library(dspcImport MLIR
  SOURCES Bridge.cpp CopyNests.cpp NestTranslator.cpp RaiseArithmetic.cpp
          RaiseControlFlow.cpp Targets.cpp
  LINKS dspcMachines dspcSupport)
dspc_tablegen(dspcImport Passes.td Passes.h.inc -gen-pass-decls -name Import)
