add_subdirectory(frontend)

dspc_library(dspcConversions MLIR
  SOURCES BankRecords.cpp Bridge.cpp LowerAffine.cpp LowerDsp.cpp
          LowerThreads.cpp LowerToLlvm.cpp LowerVersions.cpp LowerViews.cpp
          Outline.cpp RaiseArithmetic.cpp RaiseControlFlow.cpp RowTests.cpp
  LINKS dspcAnalysis dspcDsp dspcMachines dspcSpec)
dspc_tablegen(dspcConversions Passes.td Passes.h.inc
              -gen-pass-decls -name Conversion)
