add_subdirectory(frontend)

dspc_library(dspcConversions MLIR
  SOURCES Bridge.cpp LowerAffine.cpp LowerDsp.cpp LowerToLlvm.cpp
          LowerThreads.cpp Outline.cpp
          LowerVersions.cpp LowerViews.cpp RaiseArithmetic.cpp RaiseControlFlow.cpp RowTests.cpp
  LINKS dspcDsp dspcMachines dspcSpec)
dspc_tablegen(dspcConversions Passes.td Passes.h.inc
              -gen-pass-decls -name Conversion)
