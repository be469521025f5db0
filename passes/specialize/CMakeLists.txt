dspc_library(dspcSpecialize MLIR
  SOURCES AddLevels.cpp Chains.cpp Clone.cpp CloneFunctions.cpp Decisions.cpp Fold.cpp
          MakeVersions.cpp Rules.cpp SelectVersions.cpp Specialize.cpp
          WorstCase.cpp
  LINKS dspcPrepare)
dspc_tablegen(dspcSpecialize Passes.td Passes.h.inc -gen-pass-decls -name Specialize)
