dspc_library(dspcLower MLIR
  SOURCES BankRecords.cpp BlockTests.cpp Choices.cpp LowerAffine.cpp
          LowerDsp.cpp LowerThreads.cpp LowerToLlvm.cpp LowerVersions.cpp
          LowerViews.cpp Merge.cpp Outline.cpp RowTests.cpp Upstream.cpp
  LINKS dspcDsp dspcSupport)
dspc_tablegen(dspcLower Passes.td Passes.h.inc -gen-pass-decls -name Lower)
