dspc_library(dspcPrepare
  SOURCES Bypass.cpp Calls.cpp Candidates.cpp Equalities.cpp Folding.cpp
          Inlining.cpp KnownValues.cpp LoopBounds.cpp Outlining.cpp
          Recurrences.cpp Unrolling.cpp
  LINKS dspcSupport)
