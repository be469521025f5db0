dspc_library(dspcSpecialize
  SOURCES Calls.cpp Chains.cpp Clone.cpp Decisions.cpp Folding.cpp
          Specialize.cpp WorstCase.cpp
  LINKS dspcAnalysis)
