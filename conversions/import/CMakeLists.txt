dspc_library(dspcImport MLIR
  SOURCES Bridge.cpp RaiseArithmetic.cpp RaiseControlFlow.cpp
  LINKS dspcMachines dspcSupport)
dspc_tablegen(dspcImport Passes.td Passes.h.inc -gen-pass-decls -name Import)
